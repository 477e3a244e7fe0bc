"""What can happen to a club. Each module here is imported by the machine; `registry` says what it can add."""

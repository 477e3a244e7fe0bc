"""Making a bot: duels in this process, positions to test, and matches to look through."""

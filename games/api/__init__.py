"""The judge, and the shapes of rules, cards and moves that every part of the REST API uses."""

"""What each decision of a hand cost, and what its cards gave, as the orca judges them."""

EVALUATOR = 2
"""Goes up whenever the same hand would be reviewed differently."""

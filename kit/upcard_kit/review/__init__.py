"""Review a hand: the cost of each decision and the luck of each card, as the orca judges them."""

EVALUATOR = 2
"""Goes up whenever the same hand would be reviewed differently."""

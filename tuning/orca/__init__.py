"""Train house:orca from scratch by self-play. `__main__` describes the method."""

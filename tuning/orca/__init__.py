"""Training house:orca from nothing, by playing. `__main__` says how."""

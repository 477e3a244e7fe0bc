"""Read a spreadsheet's bytes into players and scored games, with no database or settings."""

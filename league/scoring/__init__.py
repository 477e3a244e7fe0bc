"""How a result gets into a league, and how it is corrected."""

"""Compare a sheet that has been read with a league, store the differences, and undo them."""

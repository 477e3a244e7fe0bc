"""From a sheet that has been read to rows in a league, and back out again."""

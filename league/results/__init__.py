"""Record and correct the results of a league's matches."""

"""Who plays whom: pure functions from results to pairings, with players known only by a number."""

"""What is read from results: the tables of events and seasons, play-off cuts, ratings, forecasts and careers."""

"""All that is derived from results: tables, tiebreaks, ratings and careers."""

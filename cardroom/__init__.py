"""People playing on the site, and the replays of refereed matches."""

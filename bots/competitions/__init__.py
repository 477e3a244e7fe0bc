"""Which bots are to play: challenges, tournaments, ladders and contests. `bots.jobs` plays them."""

"""Which bots are to play: challenges, tournaments, ladders and contests. `bots.work` plays them."""

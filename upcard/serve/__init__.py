"""The parts of `upcard serve`, which runs a whole site on one machine."""

"""The organiser's pages: starting a club, its settings, and the desk for a night."""

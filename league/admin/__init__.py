"""The admin. It writes through the same functions as every other page."""

from league.admin import events, leagues, matches

__all__ = ["events", "leagues", "matches"]

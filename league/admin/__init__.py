"""The admin. It writes through the same functions as every other page."""

from league.admin import events, kept_hands, leagues, matches

__all__ = ["events", "kept_hands", "leagues", "matches"]

"""The admin. It writes through the same functions as every other page."""

from league.admin import events, kept_hands, leagues, matches, notices, signups

__all__ = ["events", "kept_hands", "leagues", "matches", "notices", "signups"]

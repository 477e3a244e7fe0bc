"""The admin. It writes through the same functions as every other page."""

from league.admin import challenges, events, kept_hands, leagues, matches, notices, signups

__all__ = ["challenges", "events", "kept_hands", "leagues", "matches", "notices", "signups"]

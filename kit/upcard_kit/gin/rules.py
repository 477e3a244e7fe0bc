"""House rules: every setting, its bounds, and the presets."""

from __future__ import annotations

import reprlib
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from upcard_kit.gin.cards import Card

FORMAT_VERSION = 1

CHOICES: dict[str, tuple[str | None, ...]] = {
    "opening": ("free", "offer"),
    "shutout": (None, "hand_points", "game_bonus", "total"),
    "tie": ("undercut", "knocker"),
    "next_dealer": ("alternate", "winner", "loser"),
}
BOUNDS = {
    "knock_limit": (0, 100),
    "gin_bonus": (0, 1000),
    "undercut_bonus": (0, 1000),
    "big_gin_bonus": (0, 1000),
    "target": (1, 10_000),
    "game_bonus": (0, 1000),
    "box_bonus": (0, 1000),
    "gin_boxes": (0, 10),
    "undercut_boxes": (0, 10),
}
SWITCHES = ("ace_gin_only", "spade_doubles")

_OFF = {"", "-", "off", "none", "null", "no", "false"}
_ON = {"on", "yes", "true"}


class RulesError(ValueError):
    """A preset, a setting or a setting's value that does not exist."""


class Rules(NamedTuple):
    """One set of house rules. The defaults are the `classic` preset.

    >>> Rules().changed({"gin_bonus": "20"}).gin_bonus
    20
    """

    opening: Literal["free", "offer"] = "free"
    """Whether the upcard is offered to each player before the first draw."""
    knock_limit: int | Literal["upcard"] = 10
    gin_bonus: int = 25
    undercut_bonus: int = 25
    big_gin_bonus: int | None = None
    """Replaces the gin bonus when all 11 cards meld. None: there is no big gin."""
    target: int = 100
    game_bonus: int = 0
    box_bonus: int = 0
    """Added at the end for each hand won, to both players."""
    shutout: Literal["hand_points", "game_bonus", "total"] | None = None
    """What doubles when the loser scored nothing."""
    tie: Literal["undercut", "knocker"] = "undercut"
    next_dealer: Literal["alternate", "winner", "loser"] = "alternate"
    gin_boxes: int = 0
    undercut_boxes: int = 0
    ace_gin_only: bool = False
    """An ace as the first upcard allows no knock but gin."""
    spade_doubles: bool = False
    """A spade as the first upcard doubles the hand's points."""

    def changed(self, settings: Mapping[str, object]) -> Rules:
        """These rules with some settings replaced, each given as a value or as text."""
        return self._replace(**self.read(settings))

    @staticmethod
    def read(settings: Mapping[str, object]) -> dict[str, Any]:
        """Settings as typed, each under its proper name and with its value checked."""
        values: dict[str, Any] = {}
        for typed_name, value in settings.items():
            name = setting_name(str(typed_name))
            if name not in SETTINGS:
                raise RulesError(
                    f"There is no setting {reprlib.repr(typed_name)}. The settings are {', '.join(SETTINGS)}."
                )
            values[name] = _read(name, value)
            _check(name, values[name])
        return values

    def to_dict(self) -> dict[str, Any]:
        return {"version": FORMAT_VERSION} | {name: getattr(self, name) for name in SETTINGS}

    @classmethod
    def from_dict(cls, stored: Mapping[str, object]) -> Rules:
        """Read what `to_dict` wrote. A missing setting is as in `classic`."""
        if not isinstance(stored, Mapping):
            raise RulesError("Rules must be a mapping from settings to their values.")
        settings = dict(stored)
        if (version := settings.pop("version", FORMAT_VERSION)) != FORMAT_VERSION:
            raise RulesError(
                f"These rules are in format {reprlib.repr(version)}, but this Upcard reads "
                f"format {FORMAT_VERSION}. Upgrade Upcard to read them."
            )
        return cls().changed(settings)

    @property
    def needs_upcard(self) -> bool:
        """Whether a hand cannot be scored without knowing its first upcard."""
        return self.knock_limit == "upcard" or self.ace_gin_only or self.spade_doubles

    def limit_for(self, upcard: Card | None) -> int:
        """The most deadwood that may knock in a hand that began with this upcard."""
        if upcard and self.ace_gin_only and upcard.rank == 1:
            return 0
        if self.knock_limit == "upcard":
            return upcard.value if upcard else 10
        return self.knock_limit

    def doubles(self, upcard: Card | None) -> bool:
        """Whether a hand that began with this upcard scores double."""
        return self.spade_doubles and upcard is not None and upcard.suit == "S"

    def undercuts(self, knocker: int, defender: int) -> bool:
        return defender < knocker or (defender == knocker and self.tie == "undercut")


SETTINGS = Rules._fields


def setting_name(text: str) -> str:
    """The name of a setting or of one of its choices, however it was typed."""
    return text.strip().lower().replace("-", "_").replace(" ", "_")


def _read(name: str, value: object) -> object:
    """Turn a setting as it was typed into its value, leaving what makes no sense for `_check`."""
    if isinstance(value, str):
        text = value.strip().lower()
        if text.isascii() and text.removeprefix("-").isdigit() and len(text) < 10:
            value = int(text)
        elif text in _ON and name in SWITCHES:
            value = True
        elif text not in _OFF:
            value = setting_name(text)
        elif name in ("knock_limit", "target") or None not in CHOICES.get(name, (None,)):
            return value
        else:
            value = None
    if name in SWITCHES and value in (None, 0, 1):
        return bool(value)
    if value is None and name in BOUNDS and name not in ("knock_limit", "target", "big_gin_bonus"):
        return 0
    if name == "big_gin_bonus" and value == 0:
        return None
    return value


def _check(name: str, value: object) -> None:
    if name in CHOICES:
        if value in CHOICES[name]:
            return
        *others, last = (choice or "off" for choice in CHOICES[name])
        expected = f"{', '.join(others)} or {last}"
    elif name in SWITCHES:
        if isinstance(value, bool):
            return
        expected = "on or off"
    else:
        low, high = BOUNDS[name]
        if type(value) is int and low <= value <= high:
            return
        if (name, value) in (("knock_limit", "upcard"), ("big_gin_bonus", None)):
            return
        also = {"knock_limit": ", or upcard", "big_gin_bonus": ", or off"}.get(name, "")
        expected = f"a whole number from {low} to {high}{also}"
    raise RulesError(f"{name} must be {expected}, not {reprlib.repr(value)}.")


_MODERN = Rules(opening="offer", big_gin_bonus=31, game_bonus=100, box_bonus=25, shutout="hand_points")

PRESETS = {
    "classic": Rules(),
    "eaai": Rules(opening="offer"),
    "modern": _MODERN,
    "traditional": Rules(
        opening="offer",
        gin_bonus=20,
        undercut_bonus=10,
        game_bonus=100,
        box_bonus=20,
        shutout="game_bonus",
        next_dealer="winner",
    ),
    "straight": Rules(knock_limit=0),
    "oklahoma": _MODERN._replace(target=150, knock_limit="upcard", ace_gin_only=True, spade_doubles=True),
}


def preset(name: str) -> Rules:
    try:
        return PRESETS[setting_name(name)]
    except KeyError:
        raise RulesError(
            f"There are no rules called {reprlib.repr(name)}. The presets are {', '.join(PRESETS)}."
        ) from None


def rules_of(given: Rules | str | Mapping[str, object]) -> Rules:
    """Rules, a preset's name, or the settings that differ from `classic`."""
    if isinstance(given, Rules):
        return given
    return preset(given) if isinstance(given, str) else Rules.from_dict(given)

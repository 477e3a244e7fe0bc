"""Everything random in a match, as keyed hashes of its one secret seed.

Games are numbered from 1, and 1 and 2 are the first duplicate pair. A pair has two places at the table,
and each place deals from a sequence of its own. In the pair's second game the bots change places.
With independent deals, each game has sequences of its own instead.
"""

import hashlib
import hmac
import secrets
from dataclasses import dataclass, field
from typing import Self

from upcard_kit.gin.deal import DEALS, Deal


@dataclass(frozen=True)
class Seed:
    key: bytes = field(repr=False)
    independent: bool = False

    @classmethod
    def fresh(cls) -> Self:
        return cls(secrets.token_bytes(32))

    @classmethod
    def from_text(cls, text: str) -> Self:
        """A published seed, which is 64 hexadecimal digits, or any other words to make one from."""
        try:
            key = bytes.fromhex(text)
        except ValueError:
            key = b""
        return cls(key if len(key) == 32 else hashlib.sha256(text.encode(errors="replace")).digest())

    @property
    def text(self) -> str:
        return self.key.hex()

    @property
    def commitment(self) -> str:
        """The seed's hash, which is published before play. It fixes the seed without revealing it."""
        return hashlib.sha256(self.key).hexdigest()

    def derived(self, label: str) -> "Seed":
        return Seed(self._hash(label)[:32])

    def first_dealer(self, game: int) -> int:
        pair, leg = divmod(game - 1, 2)
        return self._hash(f"dealer {pair}")[0] & 1 ^ leg

    def deal(self, game: int, dealer: int, count: int) -> Deal:
        """Return the next deal of seat `dealer`, which has dealt `count` times in this game so far."""
        pair, leg = divmod(game - 1, 2)
        label = f"own deal {game} {dealer} {count}" if self.independent else f"deal {pair} {dealer ^ leg} {count}"
        return Deal.from_number(int.from_bytes(self._hash(label)) % DEALS)

    def for_bot(self, game: int, seat: int) -> int:
        """A seed for a bot's own choices, small enough for JavaScript's numbers."""
        return int.from_bytes(self._hash(f"bot {game} {seat}")[:6])

    def _hash(self, label: str) -> bytes:
        return hmac.digest(self.key, label.encode(), "sha512")


def other_leg(game: int) -> int:
    """The other game of a duplicate pair."""
    return game + 1 if game % 2 else game - 1

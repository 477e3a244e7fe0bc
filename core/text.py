"""How names are tidied, compare, sort and are searched, alike in Python, SQLite and PostgreSQL.

Left to themselves, SQLite knows the case of ASCII letters only, and PostgreSQL follows its server's locale.
Importing this gives every `CharField` the transform `__plain`, and the lookup `__plain_contains`.
"""

import re
import string
from functools import cache
from typing import Any
from unicodedata import is_normalized, normalize

from django.db.backends.signals import connection_created
from django.db.models import CharField, Func, Transform, lookups
from django.dispatch import receiver

_INVISIBLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\u200b\ufeff]")
_ACCENTS = "[\u0300-\u0344\u0346-\u036f]"
_UNADORNED = {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "’": "'"}
_SPELLED_OUT = {"ß": "ss", "æ": "ae", "œ": "oe", "þ": "th"}


def tidy(name: str) -> str:
    """Remove what pasting leaves in a name: odd spaces, control characters, a byte-order mark."""
    return _INVISIBLE.sub("", " ".join(normalize("NFC", name).split())).strip()


def folded(name: str) -> str:
    """Two names are the same name if this is equal. Case does not count, but accents do."""
    return " ".join(normalize("NFKC", normalize("NFKC", name).casefold()).split())


def plain(name: str) -> str:
    """A name without its case or accents, to sort and search by."""
    if name.isascii():
        return name.lower()
    name = re.sub(_ACCENTS, "", normalize("NFKD", name)).translate(_small_letters())
    for letter, spelling in _SPELLED_OUT.items():
        name = name.replace(letter, spelling)
    return name


@cache
def _small_letters() -> dict[int, str]:
    # PostgreSQL reads this from its start for each letter of a name, so the commonest come first.
    table = {ord(letter): letter for letter in f" {string.ascii_lowercase}"}
    for letter in map(chr, range(0x1F000)):
        small = letter.casefold() if len(letter.casefold()) == 1 else letter.lower()
        small = _UNADORNED.get(small, small)
        if small != letter and len(small) == 1 and is_normalized("NFKD", letter):
            table[ord(letter)] = small
    return table


@CharField.register_lookup
class Plain(Transform):
    """`plain`, in the database."""

    lookup_name, function = "plain", "upcard_plain"

    def as_postgresql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        name, params = compiler.compile(self.lhs)
        sql, table = f"translate(regexp_replace(normalize({name}, NFKD), %s, '', 'g'), %s, %s)", _small_letters()
        for letter, spelling in _SPELLED_OUT.items():
            sql = f"replace({sql}, '{letter}', '{spelling}')"
        if_ascii = f'WHEN octet_length({name}) = length({name}) THEN lower({name} COLLATE "C")'
        letters = "".join(map(chr, table)), "".join(table.values())
        return f'(CASE {if_ascii} ELSE {sql} END COLLATE "C")', [*params * 4, _ACCENTS, *letters]


@receiver(connection_created)
def _register_sqlite_function(connection: Any, **kwargs: Any) -> None:
    if connection.vendor == "sqlite":
        connection.connection.create_function("upcard_plain", 1, lambda name: name and plain(name), deterministic=True)


@CharField.register_lookup
class PlainContains(lookups.Lookup):
    """`icontains` that also ignores accents, and gives the same rows in both databases."""

    lookup_name = "plain_contains"

    def as_sql(self, compiler: Any, connection: Any) -> Any:
        wanted = plain(self.rhs) if isinstance(self.rhs, str) else Plain(self.rhs)
        return compiler.compile(lookups.Contains(Plain(self.lhs), wanted))


class AsciiLower(Func):
    """For unique indexes. A site may hold both Émile and émile, and must load into either database.

    The write functions are stricter with a new name, and compare by `folded`.
    """

    function = "LOWER"

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        return self.as_sql(compiler, connection, template='LOWER(%(expressions)s COLLATE "C")')

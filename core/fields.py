"""Model fields that store only what both databases can. SQLite alone would take NULs, long text and large numbers.

The check is made as a value is prepared for SQL, so it covers `save`, `update`, `bulk_create` and `bulk_update`.
Migrations see Django's own classes, so they and restored backups keep whatever a SQLite site already holds.
"""

import re
from typing import Any, TypeVar

from django.core.exceptions import ValidationError
from django.db import models
from django.utils.text import capfirst

_Set = TypeVar("_Set", contravariant=True)
_Get = TypeVar("_Get", covariant=True)

# The ranges that Django documents as safe in every database.
_RANGES = {
    "SmallIntegerField": (-(2**15), 2**15 - 1),
    "IntegerField": (-(2**31), 2**31 - 1),
    "BigIntegerField": (-(2**63), 2**63 - 1),
    "PositiveSmallIntegerField": (0, 2**15 - 1),
    "PositiveIntegerField": (0, 2**31 - 1),
    "PositiveBigIntegerField": (0, 2**63 - 1),
}
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


class Unstorable(ValidationError):
    """A value that one of the two databases cannot hold."""


def nearest(field: "models.Field[Any, Any]", value: Any) -> tuple[Any, str]:
    """Return the nearest value that both databases can store, and what is wrong with this one, if anything."""
    if isinstance(value, int) and (bounds := _RANGES.get(field.get_internal_type())):
        least, most = bounds
        if not least <= value <= most:
            return min(max(least, value), most), f"is not between {least:,} and {most:,}"
    elif isinstance(value, str | dict | list | tuple):
        longest = field.max_length if isinstance(field, models.CharField) else None
        if longest and len(value) > longest:
            return _replace_bad_characters(str(value)[:longest]), f"is longer than {longest:,} characters"
        escaped = repr(value)  # Far quicker than walking through JSON, which seldom has such a character.
        if ("\\x00" in escaped or "\\ud" in escaped) and (mended := _replace_bad_characters(value)) != value:
            return mended, "holds a NUL, or half a character"
    return value, ""


def _replace_bad_characters(value: Any) -> Any:
    if isinstance(value, dict):
        return {_replace_bad_characters(key): _replace_bad_characters(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        items = map(_replace_bad_characters, value)
        return list(items) if isinstance(value, list) else tuple(items)
    return _NOT_TEXT.sub("\ufffd", value) if isinstance(value, str) else value


def skip_checks(row: models.Model) -> None:
    """Let a row that comes from a site's own file be inserted as it is."""
    for field in row._meta.concrete_fields:
        if isinstance(field, PortableField) and nearest(field, value := getattr(row, field.attname))[1]:
            setattr(row, field.attname, _unchecked(field, value))


def _unchecked(field: "models.Field[Any, Any]", value: Any) -> models.Value:
    return models.Value(value, models.JSONField() if isinstance(field, models.JSONField) else None)


class PortableField(models.Field[_Set, _Get]):
    """The check that the fields below share. Each has the name of the Django field that it extends."""

    def deconstruct(self) -> Any:
        name, _, args, kwargs = super().deconstruct()
        return name, f"django.db.models.{type(self).__name__}", args, kwargs

    def pre_save(self, model_instance: models.Model, add: bool) -> Any:
        """Let a value stay that SQLite already holds, or its row could never be edited."""
        value = super().pre_save(model_instance, add)
        if nearest(self, value)[1]:
            is_history = hasattr(model_instance, "instance_type")  # simple-history's copy of a stored row.
            stored = self.model._base_manager.filter(pk=model_instance.pk).values_list(self.attname, flat=True)
            if is_history or value in stored:
                return _unchecked(self, value)
        return value

    def get_db_prep_save(self, value: Any, connection: Any) -> Any:
        if fault := nearest(self, value)[1]:
            what = f"the {self.model._meta.verbose_name}'s {self.verbose_name}"
            raise Unstorable(f"{capfirst(what)} cannot be stored, as it {fault}.", code="unstorable")
        return super().get_db_prep_save(value, connection)


class CharField(PortableField[_Set, _Get], models.CharField[_Set, _Get]):
    pass


class SlugField(PortableField[_Set, _Get], models.SlugField[_Set, _Get]):
    pass


class EmailField(PortableField[_Set, _Get], models.EmailField[_Set, _Get]):
    pass


class TextField(PortableField[_Set, _Get], models.TextField[_Set, _Get]):
    pass


class JSONField(PortableField[_Set, _Get], models.JSONField[_Set, _Get]):
    pass


class PositiveSmallIntegerField(PortableField[_Set, _Get], models.PositiveSmallIntegerField[_Set, _Get]):
    pass


class PositiveIntegerField(PortableField[_Set, _Get], models.PositiveIntegerField[_Set, _Get]):
    pass


class PositiveBigIntegerField(PortableField[_Set, _Get], models.PositiveBigIntegerField[_Set, _Get]):
    pass


class BigIntegerField(PortableField[_Set, _Get], models.BigIntegerField[_Set, _Get]):
    pass

"""What both databases can store. SQLite takes more than PostgreSQL: NULs, long text and large numbers."""

import re
from typing import Any

from django.core.exceptions import ValidationError
from django.db.backends.base.operations import BaseDatabaseOperations
from django.db.models import CharField, Field, Model
from django.utils.text import capfirst

_RANGES = BaseDatabaseOperations.integer_field_ranges
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


class Unstorable(ValidationError):
    pass


def nearest(field: "Field[Any, Any]", value: Any) -> tuple[Any, str]:
    """The nearest value that the column takes on both, and if that is another, what is wrong with this one."""
    if isinstance(value, int) and (bounds := _RANGES.get(field.get_internal_type())):
        least, most = bounds
        if not least <= value <= most:
            return min(max(least, value), most), f"is not between {least:,} and {most:,}"
    elif isinstance(value, str | dict | list):
        longest = field.max_length if isinstance(field, CharField) else None
        if longest and len(value) > longest:
            return _text(str(value)[:longest]), f"is longer than {longest:,} characters"
        if (mended := _text(value)) != value:
            return mended, "holds a NUL, or half a character"
    return value, ""


def _text(value: Any) -> Any:
    if isinstance(value, dict):
        return {_text(key): _text(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_text, value))
    return _NOT_TEXT.sub("\ufffd", value) if isinstance(value, str) else value


def refuse_the_rest(sender: type[Model], instance: Model, **signal: Any) -> None:
    """Before any row is saved. A value that SQLite already holds may stay, or its row could never change."""
    if hasattr(sender, "instance_type"):  # History copies a row that has passed.
        return
    for field in sender._meta.concrete_fields:
        value = vars(instance).get(field.attname)
        if fault := nearest(field, value)[1]:
            stored = sender._base_manager.filter(pk=instance.pk).values_list(field.attname, flat=True)
            if value not in stored:
                what = f"the {sender._meta.verbose_name}'s {field.verbose_name}"
                raise Unstorable(f"{capfirst(what)} cannot be stored, as it {fault}.", code="unstorable")

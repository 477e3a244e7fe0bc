"""What the site's forms share."""

from collections.abc import Mapping, Sequence
from typing import Any

from django import forms


class FoldMixin(forms.BaseForm):
    """Shows a few fields, and keeps the rest behind one fold. layout/form.html renders it so."""

    first: Sequence[str] = ()
    """The fields that are in sight, in order."""
    fold = "More settings"
    headings: Mapping[str, Sequence[str]] = {}
    """Groups of folded fields. Those in no group come before them."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **{"label_suffix": "", **kwargs})

    @property
    def shown_fields(self) -> list[forms.BoundField]:
        return self._visible(self.first)

    @property
    def folded_groups(self) -> list[tuple[str, list[forms.BoundField]]]:
        grouped = {name for names in self.headings.values() for name in names}
        groups = {"": [name for name in self.fields if name not in grouped], **self.headings}
        shown = self.shown_fields
        folded = {
            title: [each for each in self._visible(names) if each not in shown] for title, names in groups.items()
        }
        return [(title, fields) for title, fields in folded.items() if fields]

    @property
    def unfolded(self) -> bool:
        """Whether an error may be about a folded field."""
        return bool(self.errors.keys() - set(self.first))

    def _visible(self, names: Sequence[str]) -> list[forms.BoundField]:
        return [self[name] for name in names if name in self.fields and not self[name].is_hidden]

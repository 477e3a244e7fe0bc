"""A `ModelAdmin` that never saves a row itself."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from django.contrib import admin, messages
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Model, QuerySet
from django.forms import ModelForm
from django.http import HttpRequest, HttpResponse

from league import deletion
from league.admin import pickers

Row = TypeVar("Row", bound=Model)


class WritingAdmin(admin.ModelAdmin[Row]):
    """Subclasses say which write functions `create`, `change` and `remove` a row."""

    fixed: tuple[str, ...] = ()
    """Fields that are given when a row is added, and never changed."""
    show_full_result_count = False

    def create(self, request: HttpRequest, values: dict[str, Any]) -> Row:
        raise NotImplementedError

    def change(self, request: HttpRequest, row: Row, values: dict[str, Any]) -> None:
        raise NotImplementedError

    def remove(self, request: HttpRequest, row: Row) -> None:
        raise NotImplementedError

    def get_readonly_fields(self, request: HttpRequest, obj: Row | None = None) -> list[str]:
        return [*self.readonly_fields, *(self.fixed if obj else ())]

    def get_form(self, request: HttpRequest, obj: Row | None = None, change: bool = False, **kwargs: Any) -> Any:
        base: Any = super().get_form(request, obj, change, **kwargs)

        def rehearse(form: Any) -> None:
            """In place of the model's own checks, so that a refusal appears on the form with all that was typed."""
            if not form.errors:
                try:
                    with transaction.atomic():
                        self._write(request, form)
                        transaction.set_rollback(True)
                except ValidationError as refusal:
                    form.add_error(None, refusal.messages)

        return type(base.__name__, (base,), {"_post_clean": rehearse})

    def save_model(self, request: HttpRequest, obj: Row, form: ModelForm[Row], change: bool) -> None:
        obj.pk, obj._state.adding = self._write(request, form).pk, False
        obj.refresh_from_db()

    def _write(self, request: HttpRequest, form: ModelForm[Row]) -> Row:
        related = {field.name for field in self.model._meta.many_to_many}
        values = {name: value for name, value in form.cleaned_data.items() if name not in related}
        if form.instance.pk is None:
            return self.create(request, values)
        self.change(request, row := self.model._default_manager.get(pk=form.instance.pk), values)
        return row

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        field = super().formfield_for_foreignkey(db_field, request, **kwargs)
        if field:
            vars(field)["label_from_instance"] = pickers.label
        return field

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Each row with what goes with it. Django shows a list inside the list under the row before it."""
        going = [part for row in objs for part in (pickers.label(row), deletion.summary(row)) if part]
        return going, {self.model._meta.verbose_name_plural: len(objs)}, set(), self.refusals(request, objs)

    def refusals(self, request: HttpRequest, rows: Iterable[Row]) -> list[str]:
        """The write function decides what may go, and its refusal is shown as the reason why not."""
        refusals: list[str] = []
        with transaction.atomic():
            for row in self.model._default_manager.filter(pk__in=[row.pk for row in rows]):
                try:
                    self.remove(request, row)
                except ValidationError as refusal:
                    refusals += refusal.messages
            transaction.set_rollback(True)
        return refusals

    def delete_model(self, request: HttpRequest, obj: Row) -> None:
        self.remove(request, obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Row]) -> None:
        for_each(request, queryset, lambda row: self.remove(request, row))


class BulkyAdmin(WritingAdmin[Row]):
    """For rows that take so much with them that they go in turns. A rehearsal would hold the lock all that time."""

    def check_removable(self, row: Row) -> None:
        """Raise what `remove` would."""

    def refusals(self, request: HttpRequest, rows: Iterable[Row]) -> list[str]:
        refusals: list[str] = []
        for row in rows:
            try:
                self.check_removable(row)
            except ValidationError as refusal:
                refusals += refusal.messages
        return refusals

    def delete_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        """Without Django's transaction round it."""
        response: HttpResponse = self._delete_view(request, object_id, extra_context)  # type: ignore[attr-defined]
        return response


def for_each(request: HttpRequest, rows: Iterable[Row], act: Callable[[Row], object]) -> None:
    """Run an action on each row, and say how it went."""
    for row in rows:
        name = str(row)
        try:
            act(row)
        except ValidationError as refusal:
            messages.error(request, f"{name}: {' '.join(refusal.messages)}")
        else:
            messages.success(request, f"{name}: done.")

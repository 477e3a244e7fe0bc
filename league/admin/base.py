"""Base classes for admins that save and delete through the write functions."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, TypeVar

from django.contrib import admin, messages
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Model, QuerySet
from django.forms import ModelForm
from django.http import HttpRequest, HttpResponse

from core import idempotency
from league import deletion
from league.admin import pickers
from league.views.shortcuts import show_error

Row = TypeVar("Row", bound=Model)

_TO_DELETE = "upcard.admin.to_delete"


class DryRunForm(ModelForm[Any]):
    """Validates by running the write function and rolling it back, so that its errors appear on the form."""

    write: Callable[[ModelForm[Any]], object]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.pk is not None:
            stored = {field.name: field.value_from_object(self.instance) for field in self.instance._meta.fields}
            self.initial = {**stored, **self.initial}

    def clean(self) -> None:
        if not self.errors:
            try:
                with transaction.atomic():
                    self.write(self)
                    transaction.set_rollback(True)
            except ValidationError as error:
                self.add_error(None, error.messages)


class BaseAdmin(admin.ModelAdmin[Row]):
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
        """Declare the model's columns as extra fields, which Django neither copies to the row nor validates on it."""
        base: Any = super().get_form(request, obj, change, **kwargs)
        columns = [field.name for field in self.model._meta.fields]
        meta = type("Meta", (base.Meta,), {"exclude": [*(getattr(base.Meta, "exclude", None) or ()), *columns]})
        write = staticmethod(partial(self._write, request))
        return type(base.__name__, (DryRunForm, base), {**base.base_fields, "Meta": meta, "write": write})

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
        return super().formfield_for_foreignkey(db_field, request, form_class=pickers.Picker, **kwargs)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """List each row, and in a nested list what is deleted with it."""
        going = [part for row in objs for part in (pickers.label(row), deletion.summary(row)) if part]
        return going, {self.model._meta.verbose_name_plural: len(objs)}, set(), self.deletion_errors(request, objs)

    def deletion_errors(self, request: HttpRequest, rows: Iterable[Row]) -> list[str]:
        """Run `remove` on each row and roll it back, to learn why any of them cannot be deleted."""
        errors: list[str] = []
        with transaction.atomic():
            for row in self.model._default_manager.filter(pk__in=[row.pk for row in rows]):
                try:
                    self.remove(request, row)
                except ValidationError as error:
                    errors += error.messages
            transaction.set_rollback(True)
        return errors

    def delete_model(self, request: HttpRequest, obj: Row) -> None:
        self.remove(request, obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Row]) -> None:
        for_each(request, queryset, lambda row: self.remove(request, row))


class BatchDeleteAdmin(BaseAdmin[Row]):
    """For rows that are deleted in batches. A dry run, or one transaction, would hold the lock for too long."""

    def check_removable(self, row: Row) -> None:
        """Raise what `remove` would."""

    def deletion_errors(self, request: HttpRequest, rows: Iterable[Row]) -> list[str]:
        errors: list[str] = []
        for row in rows:
            try:
                self.check_removable(row)
            except ValidationError as error:
                errors += error.messages
        return errors

    def delete_model(self, request: HttpRequest, obj: Row) -> None:
        request.META[_TO_DELETE] = obj

    def delete_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        """Delete after Django's view has returned, since it runs in one transaction."""
        response = super().delete_view(request, object_id, extra_context)
        if row := request.META.pop(_TO_DELETE, None):
            self.remove(request, row)
        return response


def for_each(request: HttpRequest, rows: Iterable[Row], act: Callable[[Row], object]) -> None:
    """Run an action on each row, and say how it went."""
    for row in rows:
        name = str(row)
        try:
            act(row)
        except ValidationError as error:
            show_error(request, f"{name}: {' '.join(error.messages)}")
        else:
            idempotency.mark_saved(request)
            messages.success(request, f"{name}: done.")

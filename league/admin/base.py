"""Base classes for admins that save and delete through the write functions."""

from collections.abc import Callable, Iterable, Sequence
from copy import copy
from functools import partial, reduce
from operator import or_
from typing import Any, TypeVar

from django.contrib import admin, messages
from django.contrib.admin.actions import delete_selected
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Model, QuerySet
from django.forms import ModelForm
from django.http import HttpRequest, HttpResponse

from core import idempotency
from league import deletion
from league.admin import pickers
from league.results import scopes
from league.results.previews import Change
from league.results.scopes import Scope
from league.views.confirmation import confirm
from league.views.shortcuts import show_error

Row = TypeVar("Row", bound=Model)

SAVED = "upcard.admin.saved"
"""Under this key, `request.META` has the `Preview` of what a form has saved."""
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

    def scope_of_saving(self, row: Row | None, values: dict[str, Any]) -> Scope:
        """Say what `change` can reach, or with no row what `create` can."""
        return Scope()

    def scope_of_removing(self, row: Row) -> Scope:
        return Scope()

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
        scope = self.scope_of_saving(obj if change else None, form.cleaned_data)
        title = f"Change {pickers.label(obj)}" if change else f"Add this {self.opts.verbose_name}"
        done = request.META[SAVED] = confirm(request, title, Change(partial(self._write, request, form), scope))
        obj.pk, obj._state.adding = done.returned.pk, False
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
        change = Change(partial(self.remove, request, obj), self.scope_of_removing(obj))
        confirm(request, f"Delete {pickers.label(obj)}", change)

    def get_actions(self, request: HttpRequest) -> dict[str, Any]:
        actions = super().get_actions(request)
        if stock := actions.get("delete_selected"):
            actions["delete_selected"] = (BaseAdmin._delete_selected, *stock[1:])
        return actions

    def _delete_selected(self, request: HttpRequest, queryset: QuerySet[Row]) -> HttpResponse | None:
        """Django's action asks first. But it would then log and report every row as deleted, whatever came of it."""
        if not request.POST.get("post"):
            return delete_selected(self, request, queryset)
        as_they_were = {id(row): copy(row) for row in queryset}

        def remove(row: Row) -> str:
            self.remove(request, row)
            return "deleted"

        for row in for_each(request, "Delete", queryset, remove, self.scope_of_removing):
            self.log_deletions(request, [as_they_were[id(row)]])  # type: ignore[arg-type]
        return None


class UneditableAdmin(BaseAdmin[Row]):
    """For rows that are added and deleted, but never edited."""

    def has_change_permission(self, request: HttpRequest, obj: Row | None = None) -> bool:
        return obj is None and super().has_change_permission(request)


class BatchDeleteAdmin(BaseAdmin[Row]):
    """For rows that may be deleted in batches. A dry run, or one transaction, would hold the lock for too long."""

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
        if (scope := self.scope_of_removing(obj)).long:
            confirm(
                request, f"Delete {pickers.label(obj)}", Change(partial(request.META.update, {_TO_DELETE: obj}), scope)
            )
        else:
            super().delete_model(request, obj)

    def delete_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        """Delete a large row after Django's view has returned, since it runs in one transaction."""
        response = super().delete_view(request, object_id, extra_context)
        if row := request.META.pop(_TO_DELETE, None):
            try:
                self.remove(request, row)
            except ValidationError as error:
                list(messages.get_messages(request))  # Django has already said that it was deleted.
                show_error(request, " ".join(error.messages))
        return response


def for_each(
    request: HttpRequest,
    verb: str,
    rows: Iterable[Row],
    act: Callable[[Row], str],
    scope_of: Callable[[Row], Scope] | None = None,
    warnings: Sequence[str] = (),
) -> list[Row]:
    """Run an action on each row, report what it says it did or why it refused, and return the rows that it changed.

    Given `scope_of`, the rows share one preview. An action that has nothing to do must refuse.
    """
    named = [(row, str(row)) for row in rows]
    done: list[tuple[Row, str]] = []
    refusals: list[str] = []

    def write() -> None:
        for row, name in named:
            try:
                done.append((row, f"{name}: {act(row)}."))
            except ValidationError as error:
                refusals.append(f"{name}: {' '.join(error.messages)}")

    if scope_of:
        scope = reduce(or_, (scope_of(row) for row, _ in named), Scope(long=len(named) > scopes.MOST_ENDED))
        title = f"{verb} {named[0][1]}" if len(named) == 1 else f"{verb} these {len(named)}"
        confirm(request, title, Change(write, scope, warnings))
    else:
        write()
    for _, said in done:
        idempotency.mark_saved(request)
        messages.success(request, said)
    for refusal in refusals:
        show_error(request, refusal)
    return [row for row, _ in done]

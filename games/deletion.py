"""Delete many rows that have a history, with that history and all that depends on them.

`QuerySet.delete()` would load each such row and add a record of its deletion to the history, one query at a time.
"""

from typing import Any

from django.db import connection, transaction
from django.db.models import SET_NULL, ManyToOneRel, Model, QuerySet

from core.db import ids_of
from games.history import HasHistory
from games.models import Match

_IDS_A_STATEMENT = 2000


@transaction.atomic(savepoint=False)
def purge(*querysets: QuerySet[Any]) -> None:
    """Delete these rows, their history, and every row that refers to them. A `SET_NULL` key is cleared instead.

    Dependent rows that have no history are deleted first, so a queryset must not select by them.
    """
    found = [pair for rows in querysets for pair in _collect(rows)]
    with connection.cursor() as cursor:
        for model, ids in found:
            table, key = map(connection.ops.quote_name, (model._meta.db_table, model._meta.pk.attname))
            for start in range(0, len(ids), _IDS_A_STATEMENT):
                batch = ids[start : start + _IDS_A_STATEMENT]
                cursor.execute(f"DELETE FROM {table} WHERE {key} IN ({', '.join(['%s'] * len(batch))})", batch)


def _collect(rows: QuerySet[Any]) -> list[tuple[type[Model], list[int]]]:
    """List the ids of these rows and of their dependents that have a history, and let Django delete the rest."""
    model, keys = rows.model, rows.order_by().values_list("pk", flat=True)
    if not issubclass(model, HasHistory):
        rows.delete()
        return []
    if not (ids := ids_of(keys)):
        return []
    if model is Match:
        Match.objects.filter(pk__in=keys, refereed=True, over=False).lock()
    model.history.filter(id__in=keys).delete()
    found: list[tuple[type[Model], list[int]]] = []
    least, most = min(ids), max(ids)
    # The hidden relations are those of history tables, such as the records of a game's deleted hands.
    for relation in model._meta.get_fields(include_hidden=True):
        if not isinstance(relation, ManyToOneRel):
            continue
        every, key = relation.field.model._base_manager, relation.field.name
        if len(ids) > _IDS_A_STATEMENT and not every.filter(**{f"{key}__gte": least, f"{key}__lte": most}).exists():
            continue  # That is one look at an index, where `keys` would find all the rows again.
        dependents = every.filter(**{f"{key}__in": keys})
        if relation.on_delete is SET_NULL:
            dependents.update(**{key: None})
        else:
            found += _collect(dependents)
    return [*found, (model, ids)]

from datetime import datetime

from sheets.importer import undo
from sheets.models import SheetImport


def clear_abandoned_imports() -> datetime | None:
    """Take back the imports whose work has died, and look again when the next lease runs out."""
    undo.clear_abandoned()
    leases = SheetImport.objects.exclude(working_until=None).order_by("working_until")
    return leases.values_list("working_until", flat=True).first()

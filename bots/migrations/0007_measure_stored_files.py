import io
import zipfile
from contextlib import suppress
from typing import Any

from django.db import migrations


def measure(apps: Any, schema_editor: Any) -> None:
    """One at a time, since each can be 50 MB. Only a zip's directory is read."""
    files = apps.get_model("bots", "BotFile").objects
    for pk in list(files.values_list("pk", flat=True)):
        data, unpacked = bytes(files.get(pk=pk).data), 0
        with suppress(zipfile.BadZipFile):
            unpacked = sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist())
        files.filter(pk=pk).update(size=max(len(data), unpacked))


class Migration(migrations.Migration):
    dependencies = [("bots", "0006_what_plays_and_sizes")]

    operations = [migrations.RunPython(measure, migrations.RunPython.noop)]

from typing import Any

from django.db import migrations

MOVED = ["Queue", "Share", "Worker"]


def copy_rows(apps: Any, source: str, target: str) -> None:
    for name in MOVED:
        model = apps.get_model(target, name)
        rows = apps.get_model(source, name).objects.values()
        model.objects.all().delete()
        # Nothing refers to a worker's id, and new ids leave the new table's sequence in step.
        model.objects.bulk_create(model(**{key: row[key] for key in row if key != "id"}) for row in rows)


def forwards(apps: Any, schema_editor: Any) -> None:
    copy_rows(apps, "bots", "jobs")


def backwards(apps: Any, schema_editor: Any) -> None:
    copy_rows(apps, "jobs", "bots")


class Migration(migrations.Migration):
    dependencies = [("bots", "0011_luck_of_duels"), ("jobs", "0001_initial")]

    operations = [
        migrations.RunPython(forwards, backwards),
        *(migrations.DeleteModel(name) for name in MOVED),
        migrations.CreateModel(
            name="Worker",
            fields=[],
            options={"proxy": True, "indexes": [], "constraints": []},
            bases=("jobs.worker",),
        ),
    ]

from django.db import migrations, models
from django.utils import timezone


def carry_over(apps, schema_editor):
    """The clocks had run until the last heartbeat, so nobody is charged for the upgrade."""
    tables, seats = (apps.get_model("cardroom", name).objects for name in ("Table", "Seat"))
    last_beat = apps.get_model("cardroom", "Heartbeat").objects.values_list("at", flat=True).first()
    tables.filter(due_at__isnull=False).update(heard_at=last_beat or timezone.now())
    for number in (0, 1):
        seen = seats.filter(table=models.OuterRef("pk"), number=number).values("seen_at")
        unfinished = tables.filter(ending="", version=None) if number else tables.filter(ending="")
        unfinished.update(**{f"seen_at_{number}": models.Subquery(seen)})


class Migration(migrations.Migration):
    dependencies = [("cardroom", "0003_heartbeat")]

    operations = [
        migrations.AddField(
            "table",
            "heard_at",
            models.DateTimeField(help_text="Their clock has run until then. See `cardroom.clocks`.", null=True),
        ),
        migrations.AddField(
            "table",
            "seen_at_0",
            models.DateTimeField(help_text="When the player in seat 0 was last heard from.", null=True),
        ),
        migrations.AddField(
            "table",
            "seen_at_1",
            models.DateTimeField(help_text="When the player in seat 1 was last heard from.", null=True),
        ),
        migrations.RunPython(carry_over, migrations.RunPython.noop),
        migrations.RemoveField("seat", "seen_at"),
        migrations.DeleteModel("Heartbeat"),
    ]

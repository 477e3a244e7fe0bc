import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("bots", "0012_queue_moves_to_jobs")]

    operations = [
        migrations.CreateModel(
            name="Prelude",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("source", models.TextField()),
            ],
        ),
        migrations.AddField(
            model_name="version",
            name="prelude",
            field=models.ForeignKey(
                blank=True,
                help_text="Empty for a new upload.",
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="versions",
                to="bots.prelude",
            ),
        ),
    ]

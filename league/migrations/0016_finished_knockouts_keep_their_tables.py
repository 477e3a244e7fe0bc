"""The first release ranked a knockout by points, and what is finished keeps its table and its grades."""

from django.db import migrations


def keep_tables(apps, schema_editor):
    apps.get_model("league", "Event").objects.filter(format="knockout", finished=True).update(ranked_by_points=True)


class Migration(migrations.Migration):
    dependencies = [("league", "0015_ladder_order_and_ranking_by_points")]

    operations = [migrations.RunPython(keep_tables, migrations.RunPython.noop)]

"""Ratings that another model made are replaced by the next sweep, a few seconds after the site starts."""

from django.db import migrations


def rate_again(apps, schema_editor):
    apps.get_model("league", "League").objects.filter(kind="people").update(ratings_stale=True)


class Migration(migrations.Migration):
    dependencies = [("league", "0009_net_points_apart_and_forecasts")]
    operations = [migrations.RunPython(rate_again, migrations.RunPython.noop)]

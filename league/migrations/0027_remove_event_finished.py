from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("league", "0026_give_events_their_states")]

    operations = [migrations.RemoveField(model_name="event", name="finished")]

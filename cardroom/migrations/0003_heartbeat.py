from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("cardroom", "0002_practice_tables")]

    operations = [migrations.RenameModel("Pulse", "Heartbeat")]

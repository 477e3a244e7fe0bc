from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("bots", "0015_tell_authors_what_plays")]

    operations = [migrations.RemoveField(model_name="version", name="passed_over")]

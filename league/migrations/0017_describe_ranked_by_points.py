from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('league', '0016_finished_knockouts_keep_their_tables'),
    ]

    operations = [
        migrations.AlterField(
            model_name='event',
            name='ranked_by_points',
            field=models.BooleanField(default=False, editable=False, help_text='A knockout that was ranked by points when it finished keeps that table, until it is reopened.'),
        ),
    ]

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('league', '0014_partners'),
    ]

    operations = [
        migrations.CreateModel(
            name='LadderOrder',
            fields=[
                ('event', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='+', serialize=False, to='league.event')),
                ('players', models.JSONField(help_text='The ids of those who have a place, from the top.')),
                ('last_day', models.DateField(help_text='Of the last result or drop that it takes in.')),
                ('last_fixture', models.PositiveBigIntegerField(help_text="That result's. Empty if that day has a drop.", null=True)),
            ],
        ),
        migrations.AddField(
            model_name='event',
            name='ranked_by_points',
            field=models.BooleanField(default=False, editable=False, help_text='A knockout that was finished under the first release keeps its table.'),
        ),
    ]

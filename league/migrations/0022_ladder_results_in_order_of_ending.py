import league.models.events
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('league', '0021_kept_hands'),
    ]

    operations = [
        migrations.RemoveField(
            model_name='ladderorder',
            name='last_fixture',
        ),
        migrations.AddField(
            model_name='entry',
            name='placed_on',
            field=models.DateField(blank=True, editable=False, help_text='When they were given it. They are not idle until later.', null=True),
        ),
        migrations.AddField(
            model_name='entry',
            name='starting_place',
            field=models.PositiveIntegerField(blank=True, editable=False, help_text='On a challenge ladder, before any result. 1 is the top.', null=True),
        ),
        migrations.AddField(
            model_name='event',
            name='ranked_by_last_seat',
            field=models.BooleanField(default=False, editable=False, help_text='A bracket that placed players by their last seat when it finished does so until it is reopened.'),
        ),
        migrations.AddField(
            model_name='fixture',
            name='ended_number',
            field=models.PositiveIntegerField(blank=True, editable=False, help_text='Its place among the results of that day, from 1.', null=True),
        ),
        migrations.AddField(
            model_name='fixture',
            name='ended_on',
            field=models.DateField(blank=True, editable=False, help_text='On a challenge ladder: the day on which it first ended.', null=True),
        ),
        migrations.AlterField(
            model_name='entry',
            name='drops',
            field=models.JSONField(blank=True, default=list, editable=False, help_text="Each day on which they left a challenge ladder, with the number of that day's last result.", validators=[league.models.events.validate_drops]),
        ),
        migrations.AddIndex(
            model_name='fixture',
            index=models.Index(condition=models.Q(('ended_on__isnull', False)), fields=['event', 'ended_on'], name='ladder_results'),
        ),
    ]

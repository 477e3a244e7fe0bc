import django.db.models.functions.datetime
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
    ]

    operations = [
        migrations.CreateModel(
            name='Queue',
            fields=[
                ('name', models.CharField(choices=[('matches', 'Matches'), ('chores', 'Chores')], max_length=10, primary_key=True, serialize=False)),
                ('woken_at', models.DateTimeField(help_text='When the wake-up still unanswered was sent.', null=True)),
            ],
        ),
        migrations.CreateModel(
            name='Share',
            fields=[
                ('account', models.PositiveBigIntegerField(help_text="Its id, or 0 for the site's own work.", primary_key=True, serialize=False)),
                ('seconds', models.FloatField(default=0, help_text='As of `counted_at`. It halves every 15 minutes.')),
                ('counted_at', models.FloatField(default=0, help_text='In seconds since 1970.')),
            ],
        ),
        migrations.CreateModel(
            name='Worker',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=255, unique=True)),
                ('queues', models.CharField(help_text='With commas between.', max_length=255)),
                ('slots', models.PositiveSmallIntegerField(default=1, help_text='How many jobs it runs at once.')),
                ('runtimes', models.JSONField(default=list, help_text='The languages whose starter bots played on its machine.')),
                ('runtime_problems', models.JSONField(default=dict, help_text='For each other one installed there, why it did not.')),
                ('packages', models.JSONField(default=dict, help_text='The version of each that Python bots can import there.')),
                ('package_problems', models.JSONField(default=dict, help_text='For each other one that they should, why not.')),
                ('sandbox_problem', models.TextField(blank=True, help_text='Why it cannot run uploads, and what to do.')),
                ('seen_at', models.DateTimeField(db_default=django.db.models.functions.datetime.Now())),
            ],
            options={
                'ordering': ['name'],
            },
        ),
    ]

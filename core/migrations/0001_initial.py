import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    operations = [
        migrations.CreateModel(
            name='RequestKey',
            fields=[
                ('digest', models.CharField(help_text='A hash of the key and its sender.', max_length=64, primary_key=True, serialize=False)),
                ('contents', models.CharField(help_text='A hash of what was sent.', max_length=64)),
                ('answer', models.TextField(blank=True, help_text='Encrypted with the key. Empty until there is one.')),
                ('sent_at', models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
            ],
        ),
    ]

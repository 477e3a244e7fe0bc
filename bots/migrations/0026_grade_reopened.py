from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('bots', '0025_moderation'),
    ]

    operations = [
        migrations.AddField(
            model_name='grade',
            name='reopened',
            field=models.BooleanField(default=False, help_text='Their deadline has moved. The version is kept, and counts until a later one does.'),
        ),
    ]

from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('bots', '0010_package_problems'),
    ]

    operations = [
        migrations.AddField(
            model_name='duel',
            name='luck',
            field=models.FloatField(default=0, editable=False, help_text="How much of `home`'s wins less its losses the cards gave."),
        ),
        migrations.AddField(
            model_name='duel',
            name='luck_squared',
            field=models.FloatField(default=0, editable=False, help_text='The same of their squares, pair by pair.'),
        ),
    ]

import re

import django.db.models.deletion
from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import migrations, models

TEAM = re.compile(r"(.+?)(?:, ((?:team|group) \S+)|,? ((?:team|group) ?\d+))", re.IGNORECASE)


def is_address(word):
    try:
        validate_email(word)
    except ValidationError:
        return False
    return True


def split_details(apps, schema_editor):
    """Take the address out of the old reference, whose rest is the number, and a team off the end of the name."""
    teams = {}
    for student in list(apps.get_model("bots", "Student").objects.order_by("pk")):
        words = student.number.split()
        if address := next(filter(is_address, words), ""):
            words.remove(address)
            student.email, student.number = address, " ".join(words)
        if found := TEAM.fullmatch(student.name):
            student.name, team = found[1], found[2] or found[3]
            student.team = teams.setdefault((student.league_id, team.casefold()), team)
        student.save(update_fields=["name", "number", "email", "team"])


def join_details(apps, schema_editor):
    for student in list(apps.get_model("bots", "Student").objects.all()):
        student.name = ", ".join(filter(None, [student.name, student.team]))[:80]
        student.number = f"{student.email} {student.number}".strip()[:120]
        student.save(update_fields=["name", "number"])


class Migration(migrations.Migration):

    dependencies = [
        ('bots', '0018_a_contests_zone_is_its_leagues'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.RenameField(
            model_name='student',
            old_name='reference',
            new_name='number',
        ),
        migrations.AddField(
            model_name='contest',
            name='assistants',
            field=models.ManyToManyField(blank=True, help_text="They see the students' work and grades, and give extensions.", related_name='assisted_contests', to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddField(
            model_name='pick',
            name='teammates',
            field=models.ManyToManyField(blank=True, help_text="The rest of that student's team, who share it.", related_name='team_picks', to='bots.student'),
        ),
        migrations.AddField(
            model_name='student',
            name='email',
            field=models.EmailField(blank=True, max_length=254, verbose_name='email address'),
        ),
        migrations.AlterField(
            model_name='student',
            name='number',
            field=models.CharField(blank=True, max_length=120, verbose_name='student number'),
        ),
        migrations.AddField(
            model_name='student',
            name='team',
            field=models.CharField(blank=True, help_text='A team shares its bots and its grades.', max_length=80),
        ),
        migrations.AddField(
            model_name='version',
            name='uploaded_by',
            field=models.ForeignKey(blank=True, help_text="The teammate who uploaded it. Empty if the bot's owner did.", null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL),
        ),
        migrations.RunPython(split_details, join_details),
    ]

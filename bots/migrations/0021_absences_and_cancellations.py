from datetime import timedelta

import django.db.models.deletion
from django.db import migrations, models


def mark_cancelled(apps, schema_editor):
    """Cancelling left no record but the matches in play, which it voided at once.

    A match can also be voided by itself, and that leaves its event's grades final. So an event counts as cancelled only
    if nothing of its last round stands, or if several of that round's matches were voided together.
    """
    Run, Duel, Round = apps.get_model("bots", "Run"), apps.get_model("bots", "Duel"), apps.get_model("league", "Round")
    History = apps.get_model("games", "HistoricalMatch")
    with_void = Duel.objects.filter(match__ending="void").values("event")
    for run in Run.objects.filter(event__state="finished", event__in=with_void):
        if (last := Round.objects.filter(event=run.event_id).order_by("number").last()) is None:
            continue
        duels = Duel.objects.filter(match__fixture__round=last)
        void = duels.filter(match__ending="void")
        voidings = History.objects.filter(id__in=void.values("pk"), ending="void").order_by().values("id")
        times = sorted(row["at"] for row in voidings.annotate(at=models.Min("history_date")))
        together = len(times) > 1 and times[-1] - times[-2] < timedelta(seconds=2)
        if together or 0 < void.count() == duels.count():
            Run.objects.filter(pk=run.pk).update(cancelled=True)


class Migration(migrations.Migration):

    dependencies = [
        ('bots', '0020_assignments'),
        ('league', '0029_prizes'),
    ]

    operations = [
        migrations.AddField(
            model_name='run',
            name='cancelled',
            field=models.BooleanField(default=False, editable=False, help_text='It was ended before its last match, so its grades are not final.'),
        ),
        migrations.CreateModel(
            name='Absence',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('reason', models.CharField(max_length=200)),
                ('event', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='absences', to='league.event')),
                ('student', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='absences', to='bots.student')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('event', 'student'), name='student_is_absent_once')],
            },
        ),
        migrations.RunPython(mark_cancelled, migrations.RunPython.noop),
    ]

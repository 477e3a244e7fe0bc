import django.db.models.deletion
from django.db import migrations, models


def mark_cancelled(apps, schema_editor):
    """Cancelling voided the matches in play, which were those of the event's last round."""
    Run, Duel, Round = apps.get_model("bots", "Run"), apps.get_model("bots", "Duel"), apps.get_model("league", "Round")
    last = Round.objects.filter(event=models.OuterRef("event")).order_by("-number").values("pk")[:1]
    void = Duel.objects.filter(match__ending="void", match__fixture__round=models.Subquery(last))
    Run.objects.filter(event__state="finished", event__in=void.values("event")).update(cancelled=True)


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

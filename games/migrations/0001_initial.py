import django.db.models.deletion
import simple_history.models
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Game',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('over', models.BooleanField(default=False, editable=False, help_text='Play has ended.')),
                ('winner', models.PositiveSmallIntegerField(blank=True, choices=[(0, 'first player'), (1, 'second player')], editable=False, help_text='Empty while play goes on, and for a draw.', null=True)),
                ('points_0', models.PositiveIntegerField(default=0, editable=False, help_text="Seat 0's total, with bonuses.")),
                ('points_1', models.PositiveIntegerField(default=0, editable=False, help_text="Seat 1's total, with bonuses.")),
                ('hand_count', models.PositiveIntegerField(default=0, editable=False, help_text='Hands that count, cancelled ones included.')),
                ('hand_points_0', models.PositiveIntegerField(default=0, editable=False, help_text='What seat 0 scored in those hands.')),
                ('hand_points_1', models.PositiveIntegerField(default=0, editable=False, help_text='What seat 1 scored in those hands.')),
                ('detailed_count', models.PositiveIntegerField(default=0, editable=False, help_text='Hands whose outcome is known: not those recorded as bare points.')),
                ('gins_0', models.PositiveIntegerField(default=0, editable=False, help_text='Gins by seat 0.')),
                ('gins_1', models.PositiveIntegerField(default=0, editable=False, help_text='Gins by seat 1.')),
                ('undercuts_0', models.PositiveIntegerField(default=0, editable=False, help_text='Undercuts by seat 0.')),
                ('undercuts_1', models.PositiveIntegerField(default=0, editable=False, help_text='Undercuts by seat 1.')),
                ('number', models.PositiveIntegerField(help_text='Its place in the match, from 1.')),
                ('first_dealer', models.PositiveSmallIntegerField(blank=True, choices=[(0, 'first player'), (1, 'second player')], help_text='Who dealt the first hand, if known.', null=True)),
                ('ending', models.CharField(blank=True, choices=[('time', 'stopped'), ('forfeit', 'forfeited'), ('totals', 'final scores only')], help_text='Empty when the hands decide it.', max_length=10)),
                ('forfeited_by', models.PositiveSmallIntegerField(blank=True, choices=[(0, 'first player'), (1, 'second player')], help_text='Who forfeited.', null=True)),
                ('total_0', models.PositiveIntegerField(blank=True, help_text="Seat 0's stated final score.", null=True)),
                ('total_1', models.PositiveIntegerField(blank=True, help_text="Seat 1's stated final score.", null=True)),
                ('stated_winner', models.PositiveSmallIntegerField(blank=True, choices=[(0, 'first player'), (1, 'second player')], help_text='With final scores: the winner, where bonuses left them the lower total.', null=True)),
            ],
            options={
                'ordering': ['match_id', 'number'],
            },
        ),
        migrations.CreateModel(
            name='HistoricalHand',
            fields=[
                ('id', models.BigIntegerField(auto_created=True, blank=True, db_index=True, verbose_name='ID')),
                ('number', models.PositiveSmallIntegerField(help_text='Its place in the game, from 1.')),
                ('knocker', models.PositiveSmallIntegerField(blank=True, choices=[(0, 'first player'), (1, 'second player')], help_text='Who knocked or went gin.', null=True)),
                ('knocker_deadwood', models.PositiveSmallIntegerField(blank=True, help_text='0 is gin.', null=True)),
                ('defender_deadwood', models.PositiveSmallIntegerField(blank=True, help_text='After lay-offs.', null=True)),
                ('big_gin', models.BooleanField(default=False, help_text='All eleven cards were melded.')),
                ('upcard', models.CharField(blank=True, help_text='The first upcard, where the rules use it.', max_length=2)),
                ('winner', models.PositiveSmallIntegerField(blank=True, choices=[(0, 'first player'), (1, 'second player')], help_text='Who scored, when the deadwoods are not known.', null=True)),
                ('points', models.PositiveSmallIntegerField(blank=True, help_text='What they scored.', null=True)),
                ('history_id', models.AutoField(primary_key=True, serialize=False)),
                ('history_date', models.DateTimeField(db_index=True)),
                ('history_change_reason', models.CharField(max_length=100, null=True)),
                ('history_type', models.CharField(choices=[('+', 'Created'), ('~', 'Changed'), ('-', 'Deleted')], max_length=1)),
                ('game', models.ForeignKey(blank=True, db_constraint=False, null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='games.game')),
                ('history_user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'verbose_name': 'historical hand',
                'verbose_name_plural': 'historical hands',
                'ordering': ('-history_date', '-history_id'),
                'get_latest_by': ('history_date', 'history_id'),
            },
            bases=(simple_history.models.HistoricalChanges, models.Model),
        ),
        migrations.CreateModel(
            name='HistoricalMatch',
            fields=[
                ('id', models.BigIntegerField(auto_created=True, blank=True, db_index=True, verbose_name='ID')),
                ('length_kind', models.CharField(choices=[('games', 'a fixed number of games'), ('best_of', 'the best of so many games'), ('hands', 'a fixed number of hands')], default='games', max_length=10, verbose_name='a match is')),
                ('length_count', models.PositiveIntegerField(default=1, help_text='Games or hands in a match.', verbose_name='how many')),
                ('rule_settings', models.JSONField(help_text='The rules that the match began with.')),
                ('played_on', models.DateField(blank=True, help_text='Empty until play begins.', null=True)),
                ('ending', models.CharField(blank=True, choices=[('time', 'stopped on time'), ('void', 'void')], help_text='Why it ended early, if it did.', max_length=10)),
                ('history_id', models.AutoField(primary_key=True, serialize=False)),
                ('history_date', models.DateTimeField(db_index=True)),
                ('history_change_reason', models.CharField(max_length=100, null=True)),
                ('history_type', models.CharField(choices=[('+', 'Created'), ('~', 'Changed'), ('-', 'Deleted')], max_length=1)),
                ('history_user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'verbose_name': 'historical match',
                'verbose_name_plural': 'historical matches',
                'ordering': ('-history_date', '-history_id'),
                'get_latest_by': ('history_date', 'history_id'),
            },
            bases=(simple_history.models.HistoricalChanges, models.Model),
        ),
        migrations.CreateModel(
            name='Match',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('over', models.BooleanField(default=False, editable=False, help_text='Play has ended.')),
                ('winner', models.PositiveSmallIntegerField(blank=True, choices=[(0, 'first player'), (1, 'second player')], editable=False, help_text='Empty while play goes on, and for a draw.', null=True)),
                ('points_0', models.PositiveIntegerField(default=0, editable=False, help_text="Seat 0's total, with bonuses.")),
                ('points_1', models.PositiveIntegerField(default=0, editable=False, help_text="Seat 1's total, with bonuses.")),
                ('hand_count', models.PositiveIntegerField(default=0, editable=False, help_text='Hands that count, cancelled ones included.')),
                ('hand_points_0', models.PositiveIntegerField(default=0, editable=False, help_text='What seat 0 scored in those hands.')),
                ('hand_points_1', models.PositiveIntegerField(default=0, editable=False, help_text='What seat 1 scored in those hands.')),
                ('detailed_count', models.PositiveIntegerField(default=0, editable=False, help_text='Hands whose outcome is known: not those recorded as bare points.')),
                ('gins_0', models.PositiveIntegerField(default=0, editable=False, help_text='Gins by seat 0.')),
                ('gins_1', models.PositiveIntegerField(default=0, editable=False, help_text='Gins by seat 1.')),
                ('undercuts_0', models.PositiveIntegerField(default=0, editable=False, help_text='Undercuts by seat 0.')),
                ('undercuts_1', models.PositiveIntegerField(default=0, editable=False, help_text='Undercuts by seat 1.')),
                ('length_kind', models.CharField(choices=[('games', 'a fixed number of games'), ('best_of', 'the best of so many games'), ('hands', 'a fixed number of hands')], default='games', max_length=10, verbose_name='a match is')),
                ('length_count', models.PositiveIntegerField(default=1, help_text='Games or hands in a match.', verbose_name='how many')),
                ('rule_settings', models.JSONField(help_text='The rules that the match began with.')),
                ('played_on', models.DateField(blank=True, help_text='Empty until play begins.', null=True)),
                ('ending', models.CharField(blank=True, choices=[('time', 'stopped on time'), ('void', 'void')], help_text='Why it ended early, if it did.', max_length=10)),
                ('games_0', models.PositiveIntegerField(default=0, editable=False, help_text='Games won by seat 0.')),
                ('games_1', models.PositiveIntegerField(default=0, editable=False, help_text='Games won by seat 1.')),
                ('game_count', models.PositiveIntegerField(default=0, editable=False, help_text='Games that are over and count.')),
            ],
            options={
                'verbose_name_plural': 'matches',
                'indexes': [models.Index(condition=models.Q(('over', False)), fields=['id'], name='matches_in_play')],
                'constraints': [models.CheckConstraint(condition=models.Q(('length_count__range', (1, 100000))), name='games_match_length_in_range', violation_error_message='A match is between 1 and 100,000 games or hands long.'), models.CheckConstraint(condition=models.Q(('winner', None), models.Q(('over', True), ('winner__in', [0, 1])), _connector='OR'), name='match_is_won_by_a_seat_once_over')],
            },
        ),
        migrations.CreateModel(
            name='HistoricalGame',
            fields=[
                ('id', models.BigIntegerField(auto_created=True, blank=True, db_index=True, verbose_name='ID')),
                ('number', models.PositiveIntegerField(help_text='Its place in the match, from 1.')),
                ('first_dealer', models.PositiveSmallIntegerField(blank=True, choices=[(0, 'first player'), (1, 'second player')], help_text='Who dealt the first hand, if known.', null=True)),
                ('ending', models.CharField(blank=True, choices=[('time', 'stopped'), ('forfeit', 'forfeited'), ('totals', 'final scores only')], help_text='Empty when the hands decide it.', max_length=10)),
                ('forfeited_by', models.PositiveSmallIntegerField(blank=True, choices=[(0, 'first player'), (1, 'second player')], help_text='Who forfeited.', null=True)),
                ('total_0', models.PositiveIntegerField(blank=True, help_text="Seat 0's stated final score.", null=True)),
                ('total_1', models.PositiveIntegerField(blank=True, help_text="Seat 1's stated final score.", null=True)),
                ('stated_winner', models.PositiveSmallIntegerField(blank=True, choices=[(0, 'first player'), (1, 'second player')], help_text='With final scores: the winner, where bonuses left them the lower total.', null=True)),
                ('history_id', models.AutoField(primary_key=True, serialize=False)),
                ('history_date', models.DateTimeField(db_index=True)),
                ('history_change_reason', models.CharField(max_length=100, null=True)),
                ('history_type', models.CharField(choices=[('+', 'Created'), ('~', 'Changed'), ('-', 'Deleted')], max_length=1)),
                ('history_user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('match', models.ForeignKey(blank=True, db_constraint=False, null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='games.match')),
            ],
            options={
                'verbose_name': 'historical game',
                'verbose_name_plural': 'historical games',
                'ordering': ('-history_date', '-history_id'),
                'get_latest_by': ('history_date', 'history_id'),
            },
            bases=(simple_history.models.HistoricalChanges, models.Model),
        ),
        migrations.AddField(
            model_name='game',
            name='match',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='games', to='games.match'),
        ),
        migrations.CreateModel(
            name='Hand',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveSmallIntegerField(help_text='Its place in the game, from 1.')),
                ('knocker', models.PositiveSmallIntegerField(blank=True, choices=[(0, 'first player'), (1, 'second player')], help_text='Who knocked or went gin.', null=True)),
                ('knocker_deadwood', models.PositiveSmallIntegerField(blank=True, help_text='0 is gin.', null=True)),
                ('defender_deadwood', models.PositiveSmallIntegerField(blank=True, help_text='After lay-offs.', null=True)),
                ('big_gin', models.BooleanField(default=False, help_text='All eleven cards were melded.')),
                ('upcard', models.CharField(blank=True, help_text='The first upcard, where the rules use it.', max_length=2)),
                ('winner', models.PositiveSmallIntegerField(blank=True, choices=[(0, 'first player'), (1, 'second player')], help_text='Who scored, when the deadwoods are not known.', null=True)),
                ('points', models.PositiveSmallIntegerField(blank=True, help_text='What they scored.', null=True)),
                ('moves', models.BinaryField(help_text="A bot's hand: the deal, moves and melds, versioned.", null=True)),
                ('game', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='hands', to='games.game')),
            ],
            options={
                'ordering': ['game_id', 'number'],
                'constraints': [models.UniqueConstraint(fields=('game', 'number'), name='hand_number_is_unique'), models.CheckConstraint(condition=models.Q(models.Q(('defender_deadwood__isnull', False), ('knocker__isnull', False), ('knocker_deadwood__isnull', False), ('points', None), ('winner', None), ('knocker__in', [0, 1])), models.Q(('big_gin', False), ('defender_deadwood', None), ('knocker', None), ('knocker_deadwood', None), ('points__isnull', False), ('winner__isnull', False), ('winner__in', [0, 1])), models.Q(('big_gin', False), ('defender_deadwood', None), ('knocker', None), ('knocker_deadwood', None), ('points', None), ('winner', None)), _connector='OR'), name='hand_is_a_showdown_or_points_or_cancelled'), models.CheckConstraint(condition=models.Q(('big_gin', False), ('knocker_deadwood', 0), _connector='OR'), name='hand_big_gin_has_no_deadwood')],
            },
        ),
        migrations.AddConstraint(
            model_name='game',
            constraint=models.UniqueConstraint(fields=('match', 'number'), name='game_number_is_unique'),
        ),
        migrations.AddConstraint(
            model_name='game',
            constraint=models.CheckConstraint(condition=models.Q(('number__gte', 1), models.Q(('first_dealer', None), ('first_dealer__in', [0, 1]), _connector='OR')), name='game_is_numbered_from_one_and_dealt_by_a_seat'),
        ),
        migrations.AddConstraint(
            model_name='game',
            constraint=models.CheckConstraint(condition=models.Q(models.Q(('ending', 'forfeit'), ('forfeited_by__in', [0, 1]), ('forfeited_by__isnull', False)), models.Q(models.Q(('ending', 'forfeit'), _negated=True), ('forfeited_by', None)), _connector='OR'), name='game_forfeit_names_a_seat'),
        ),
        migrations.AddConstraint(
            model_name='game',
            constraint=models.CheckConstraint(condition=models.Q(models.Q(('ending', 'totals'), ('total_0__isnull', False), ('total_1__isnull', False)), models.Q(models.Q(('ending', 'totals'), _negated=True), ('stated_winner', None), ('total_0', None), ('total_1', None)), _connector='OR'), name='game_totals_come_in_pairs'),
        ),
    ]

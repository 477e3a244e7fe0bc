import django.core.validators
import django.db.models.deletion
import django.db.models.functions.text
import django.utils.timezone
import league.models.points
import simple_history.models
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('games', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Event',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('length_kind', models.CharField(choices=[('games', 'a fixed number of games'), ('best_of', 'the best of so many games'), ('hands', 'a fixed number of hands')], default='games', max_length=10, verbose_name='a match is')),
                ('length_count', models.PositiveIntegerField(default=1, help_text='Games or hands in a match.', verbose_name='how many')),
                ('win_points', models.DecimalField(decimal_places=2, default=2, max_digits=5, validators=[django.core.validators.MinValueValidator(0)], verbose_name='points for a win')),
                ('draw_points', models.DecimalField(decimal_places=2, default=1, max_digits=5, validators=[django.core.validators.MinValueValidator(0)], verbose_name='points for a draw')),
                ('bye_points', models.DecimalField(decimal_places=2, default=2, max_digits=5, validators=[django.core.validators.MinValueValidator(0)], verbose_name='points for a bye')),
                ('tiebreaks', models.JSONField(blank=True, default=league.models.points.default_tiebreaks, help_text='Tried in this order on players who are level on points.', validators=[league.models.points.validate_tiebreaks])),
                ('name', models.CharField(max_length=80)),
                ('format', models.CharField(choices=[('swiss', 'Swiss'), ('round_robin', 'round robin'), ('double_round_robin', 'double round robin'), ('knockout', 'knockout'), ('open', 'open play'), ('ladder', 'ladder')], default='swiss', max_length=20)),
                ('date', models.DateField(default=django.utils.timezone.localdate)),
                ('planned_rounds', models.PositiveSmallIntegerField(blank=True, help_text='Swiss: the event ends after this many rounds. Empty leaves it open.', null=True)),
                ('counts_for_season', models.BooleanField(default=True, help_text="Its points go into the season's table.")),
                ('hidden', models.BooleanField(default=False, help_text='Only organisers see it, until it is revealed.')),
                ('finished', models.BooleanField(default=False, help_text='No more rounds or matches are added.')),
            ],
            options={
                'ordering': ['-date', '-pk'],
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Player',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=80)),
                ('guest', models.BooleanField(default=False, help_text='Plays in events, but is not ranked in the season.')),
                ('active', models.BooleanField(default=True, help_text='If not, they have left: their results stay.')),
                ('claimed_by', models.ForeignKey(blank=True, help_text='An account that says it is this player, until an organiser approves or declines.', null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='claims', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'ordering': ['name', 'pk'],
            },
        ),
        migrations.CreateModel(
            name='League',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('length_kind', models.CharField(choices=[('games', 'a fixed number of games'), ('best_of', 'the best of so many games'), ('hands', 'a fixed number of hands')], default='games', max_length=10, verbose_name='a match is')),
                ('length_count', models.PositiveIntegerField(default=1, help_text='Games or hands in a match.', verbose_name='how many')),
                ('win_points', models.DecimalField(decimal_places=2, default=2, max_digits=5, validators=[django.core.validators.MinValueValidator(0)], verbose_name='points for a win')),
                ('draw_points', models.DecimalField(decimal_places=2, default=1, max_digits=5, validators=[django.core.validators.MinValueValidator(0)], verbose_name='points for a draw')),
                ('bye_points', models.DecimalField(decimal_places=2, default=2, max_digits=5, validators=[django.core.validators.MinValueValidator(0)], verbose_name='points for a bye')),
                ('tiebreaks', models.JSONField(blank=True, default=league.models.points.default_tiebreaks, help_text='Tried in this order on players who are level on points.', validators=[league.models.points.validate_tiebreaks])),
                ('name', models.CharField(max_length=80)),
                ('slug', models.SlugField(help_text='Its name in web addresses.', max_length=60, unique=True)),
                ('description', models.TextField(blank=True, help_text="Plain text for the league's page.", max_length=2000)),
                ('kind', models.CharField(choices=[('people', 'people'), ('bots', 'bots')], default='people', max_length=10, verbose_name='league of')),
                ('preset', models.CharField(choices=[('classic', 'classic'), ('eaai', 'eaai'), ('modern', 'modern'), ('traditional', 'traditional'), ('straight', 'straight'), ('oklahoma', 'oklahoma')], default='classic', max_length=20, verbose_name='rules')),
                ('house_rules', models.JSONField(blank=True, default=dict, help_text='Settings that differ from the preset.')),
                ('public', models.BooleanField(default=True, help_text='If not, only members and organisers can see it.')),
                ('sample', models.BooleanField(default=False, help_text='Made-up data that shows what Upcard does.')),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('revision', models.PositiveBigIntegerField(default=0, editable=False, help_text='Goes up with every change inside the league.')),
                ('ratings_stale', models.BooleanField(default=False, editable=False, help_text='A result has changed since the ratings were worked out.')),
                ('ratings_leased_until', models.DateTimeField(editable=False, help_text='Until then, a worker is working them out.', null=True)),
                ('organisers', models.ManyToManyField(blank=True, related_name='organised_leagues', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'ordering': ['name', 'pk'],
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='HistoricalPlayer',
            fields=[
                ('id', models.BigIntegerField(auto_created=True, blank=True, db_index=True, verbose_name='ID')),
                ('name', models.CharField(max_length=80)),
                ('guest', models.BooleanField(default=False, help_text='Plays in events, but is not ranked in the season.')),
                ('active', models.BooleanField(default=True, help_text='If not, they have left: their results stay.')),
                ('history_id', models.AutoField(primary_key=True, serialize=False)),
                ('history_date', models.DateTimeField(db_index=True)),
                ('history_change_reason', models.CharField(max_length=100, null=True)),
                ('history_type', models.CharField(choices=[('+', 'Created'), ('~', 'Changed'), ('-', 'Deleted')], max_length=1)),
                ('claimed_by', models.ForeignKey(blank=True, db_constraint=False, help_text='An account that says it is this player, until an organiser approves or declines.', null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('history_user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('user', models.ForeignKey(blank=True, db_constraint=False, help_text='The account that this player belongs to, which makes it a member of the league.', null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('league', models.ForeignKey(blank=True, db_constraint=False, null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='league.league')),
            ],
            options={
                'verbose_name': 'historical player',
                'verbose_name_plural': 'historical players',
                'ordering': ('-history_date', '-history_id'),
                'get_latest_by': ('history_date', 'history_id'),
            },
            bases=(simple_history.models.HistoricalChanges, models.Model),
        ),
        migrations.CreateModel(
            name='Rating',
            fields=[
                ('player', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='rating', serialize=False, to='league.player')),
                ('value', models.FloatField(help_text='The best estimate. Everyone starts at 1500.')),
                ('deviation', models.FloatField(help_text='The standard deviation of that estimate.')),
                ('matches', models.PositiveIntegerField(help_text='How many results it rests on.')),
                ('trail', models.JSONField(help_text='[date, value, deviation] after each day of play, for the chart.')),
            ],
        ),
        migrations.AddField(
            model_name='player',
            name='league',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='players', to='league.league'),
        ),
        migrations.AddField(
            model_name='player',
            name='user',
            field=models.ForeignKey(blank=True, help_text='The account that this player belongs to, which makes it a member of the league.', null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='players', to=settings.AUTH_USER_MODEL),
        ),
        migrations.CreateModel(
            name='HistoricalEntry',
            fields=[
                ('id', models.BigIntegerField(auto_created=True, blank=True, db_index=True, verbose_name='ID')),
                ('seed', models.PositiveIntegerField(blank=True, help_text='1 is the strongest.', null=True)),
                ('withdrawn', models.BooleanField(default=False, help_text='Not paired again. Their results stay.')),
                ('history_id', models.AutoField(primary_key=True, serialize=False)),
                ('history_date', models.DateTimeField(db_index=True)),
                ('history_change_reason', models.CharField(max_length=100, null=True)),
                ('history_type', models.CharField(choices=[('+', 'Created'), ('~', 'Changed'), ('-', 'Deleted')], max_length=1)),
                ('event', models.ForeignKey(blank=True, db_constraint=False, null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='league.event')),
                ('history_user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('player', models.ForeignKey(blank=True, db_constraint=False, null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='league.player')),
            ],
            options={
                'verbose_name': 'historical entry',
                'verbose_name_plural': 'historical entries',
                'ordering': ('-history_date', '-history_id'),
                'get_latest_by': ('history_date', 'history_id'),
            },
            bases=(simple_history.models.HistoricalChanges, models.Model),
        ),
        migrations.CreateModel(
            name='Entry',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('seed', models.PositiveIntegerField(blank=True, help_text='1 is the strongest.', null=True)),
                ('withdrawn', models.BooleanField(default=False, help_text='Not paired again. Their results stay.')),
                ('won', models.PositiveIntegerField(default=0, editable=False, help_text='Matches won.')),
                ('drawn', models.PositiveIntegerField(default=0, editable=False, help_text='Matches drawn.')),
                ('lost', models.PositiveIntegerField(default=0, editable=False, help_text='Matches lost.')),
                ('byes', models.PositiveIntegerField(default=0, editable=False, help_text='Byes in rounds that have been opened.')),
                ('points_for', models.PositiveIntegerField(default=0, editable=False, help_text='Game points scored in finished matches.')),
                ('points_against', models.PositiveIntegerField(default=0, editable=False, help_text='Game points conceded in them.')),
                ('event', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='entries', to='league.event')),
                ('player', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='entries', to='league.player')),
            ],
            options={
                'verbose_name_plural': 'entries',
            },
        ),
        migrations.CreateModel(
            name='PlayerLink',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('code', models.CharField(help_text='The secret in the link.', max_length=32, unique=True)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('player', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='link', to='league.player')),
            ],
        ),
        migrations.CreateModel(
            name='Receipt',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.CharField(help_text='Made by the pad, one for each hand that it takes.', max_length=64)),
                ('position', models.PositiveIntegerField(help_text="The hand's place among all the hands of the match, from 1.")),
                ('sender', models.CharField(help_text='Tells one pad from another.', max_length=32)),
                ('received_at', models.DateTimeField(auto_now_add=True)),
                ('match', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='receipts', to='games.match')),
            ],
        ),
        migrations.CreateModel(
            name='Round',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveSmallIntegerField()),
                ('status', models.CharField(choices=[('scheduled', 'scheduled'), ('open', 'in play'), ('finished', 'finished')], default='scheduled', max_length=10)),
                ('event', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='rounds', to='league.event')),
            ],
            options={
                'ordering': ['event_id', 'number'],
            },
        ),
        migrations.CreateModel(
            name='HistoricalFixture',
            fields=[
                ('id', models.BigIntegerField(auto_created=True, blank=True, db_index=True, verbose_name='ID')),
                ('table', models.PositiveSmallIntegerField(blank=True, help_text='Its place in the round.', null=True)),
                ('confirmed_0', models.BooleanField(default=False, help_text='Home has agreed to the result as it stands.')),
                ('confirmed_1', models.BooleanField(default=False, help_text='Away has agreed to the result as it stands.')),
                ('dispute', models.CharField(blank=True, help_text='What they say is wrong.', max_length=500)),
                ('history_id', models.AutoField(primary_key=True, serialize=False)),
                ('history_date', models.DateTimeField(db_index=True)),
                ('history_change_reason', models.CharField(max_length=100, null=True)),
                ('history_type', models.CharField(choices=[('+', 'Created'), ('~', 'Changed'), ('-', 'Deleted')], max_length=1)),
                ('event', models.ForeignKey(blank=True, db_constraint=False, null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='league.event')),
                ('history_user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('match', models.ForeignKey(blank=True, db_constraint=False, null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='games.match')),
                ('away', models.ForeignKey(blank=True, db_constraint=False, null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='league.player')),
                ('disputed_by', models.ForeignKey(blank=True, db_constraint=False, null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='league.player')),
                ('home', models.ForeignKey(blank=True, db_constraint=False, null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='league.player')),
                ('round', models.ForeignKey(blank=True, db_constraint=False, null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='league.round')),
            ],
            options={
                'verbose_name': 'historical fixture',
                'verbose_name_plural': 'historical fixtures',
                'ordering': ('-history_date', '-history_id'),
                'get_latest_by': ('history_date', 'history_id'),
            },
            bases=(simple_history.models.HistoricalChanges, models.Model),
        ),
        migrations.CreateModel(
            name='Fixture',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('table', models.PositiveSmallIntegerField(blank=True, help_text='Its place in the round.', null=True)),
                ('confirmed_0', models.BooleanField(default=False, help_text='Home has agreed to the result as it stands.')),
                ('confirmed_1', models.BooleanField(default=False, help_text='Away has agreed to the result as it stands.')),
                ('dispute', models.CharField(blank=True, help_text='What they say is wrong.', max_length=500)),
                ('event', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='fixtures', to='league.event')),
                ('match', models.OneToOneField(blank=True, null=True, on_delete=django.db.models.deletion.RESTRICT, related_name='fixture', to='games.match')),
                ('away', models.ForeignKey(blank=True, db_index=False, null=True, on_delete=django.db.models.deletion.RESTRICT, related_name='away_fixtures', to='league.player')),
                ('disputed_by', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='disputes', to='league.player')),
                ('home', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.RESTRICT, related_name='home_fixtures', to='league.player')),
                ('round', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='fixtures', to='league.round')),
            ],
        ),
        migrations.CreateModel(
            name='Season',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=80)),
                ('method', models.CharField(choices=[('all', 'add up every event'), ('best', "add up each player's best events"), ('average', 'average the points a match')], default='all', max_length=10, verbose_name='season table')),
                ('best_events', models.PositiveSmallIntegerField(default=8, help_text='How many of the best events count.')),
                ('minimum_matches', models.PositiveSmallIntegerField(default=10, help_text='With an average: how many matches a player needs to be ranked.')),
                ('league', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='seasons', to='league.league')),
            ],
            options={
                'ordering': ['league_id', '-pk'],
            },
        ),
        migrations.AddField(
            model_name='event',
            name='season',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='events', to='league.season'),
        ),
        migrations.AddConstraint(
            model_name='league',
            constraint=models.CheckConstraint(condition=models.Q(('length_count__range', (1, 100000))), name='league_league_length_in_range', violation_error_message='A match is between 1 and 100,000 games or hands long.'),
        ),
        migrations.AddConstraint(
            model_name='player',
            constraint=models.UniqueConstraint(models.F('league'), django.db.models.functions.text.Lower('name'), name='player_name_is_unique', violation_error_message='This league already has a player of that name.'),
        ),
        migrations.AddConstraint(
            model_name='player',
            constraint=models.CheckConstraint(condition=models.Q(('name', ''), _negated=True), name='player_has_a_name'),
        ),
        migrations.AddConstraint(
            model_name='entry',
            constraint=models.UniqueConstraint(fields=('event', 'player'), name='entry_is_unique', violation_error_message='That player is already in this event.'),
        ),
        migrations.AddConstraint(
            model_name='receipt',
            constraint=models.UniqueConstraint(fields=('match', 'key'), name='hand_is_received_once'),
        ),
        migrations.AddConstraint(
            model_name='round',
            constraint=models.UniqueConstraint(fields=('event', 'number'), name='round_number_is_unique'),
        ),
        migrations.AddIndex(
            model_name='fixture',
            index=models.Index(fields=['home', 'event'], name='league_fixt_home_id_8766ef_idx'),
        ),
        migrations.AddIndex(
            model_name='fixture',
            index=models.Index(fields=['away', 'event'], name='league_fixt_away_id_ff411c_idx'),
        ),
        migrations.AddConstraint(
            model_name='fixture',
            constraint=models.CheckConstraint(condition=models.Q(('home', models.F('away')), _negated=True), name='fixture_has_two_different_players', violation_error_message='A player cannot play against themself.'),
        ),
        migrations.AddConstraint(
            model_name='fixture',
            constraint=models.CheckConstraint(condition=models.Q(models.Q(('away', None), ('match', None)), models.Q(('away__isnull', False), ('match__isnull', False)), _connector='OR'), name='fixture_has_a_match_unless_a_bye'),
        ),
        migrations.AddConstraint(
            model_name='season',
            constraint=models.UniqueConstraint(fields=('league', 'name'), name='season_name_is_unique', violation_error_message='This league already has a season of that name.'),
        ),
        migrations.AddConstraint(
            model_name='season',
            constraint=models.CheckConstraint(condition=models.Q(('best_events__gte', 1)), name='season_counts_an_event', violation_error_message='At least one event has to count.'),
        ),
        migrations.AddConstraint(
            model_name='event',
            constraint=models.CheckConstraint(condition=models.Q(('length_count__range', (1, 100000))), name='league_event_length_in_range', violation_error_message='A match is between 1 and 100,000 games or hands long.'),
        ),
    ]

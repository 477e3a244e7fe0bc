import accounts.invitations
import bots.models.events
import django.core.validators
import django.db.models.deletion
import django.db.models.functions.datetime
import django.db.models.functions.text
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('games', '0001_initial'),
        ('league', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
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
            name='Worker',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=255, unique=True)),
                ('queues', models.CharField(help_text='With commas between.', max_length=255)),
                ('slots', models.PositiveSmallIntegerField(default=1, help_text='How many jobs it runs at once.')),
                ('runtimes', models.JSONField(default=list, help_text='The languages installed on its machine.')),
                ('sandbox_problem', models.TextField(blank=True, help_text='Why it cannot run uploads, and what to do.')),
                ('seen_at', models.DateTimeField(db_default=django.db.models.functions.datetime.Now())),
            ],
            options={
                'ordering': ['name'],
            },
        ),
        migrations.CreateModel(
            name='Bot',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=40)),
                ('house', models.BooleanField(default=False, help_text='It ships with Upcard.')),
                ('retired', models.BooleanField(default=False, help_text='Its files are gone. Its results stay.')),
                ('owner', models.ForeignKey(blank=True, help_text="Empty for a house bot, and once its author's account is deleted.", null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='bots', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'ordering': ['name', 'pk'],
            },
        ),
        migrations.CreateModel(
            name='BotFile',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('sha256', models.CharField(db_index=True, help_text='Of `data`. Workers cache it by this.', max_length=64)),
                ('data', models.BinaryField()),
                ('owner', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='bot_files', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='Contest',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('admission', models.CharField(choices=[('open', 'anyone who can see the league'), ('code', 'whoever has the invitation code'), ('roster', 'only the students on the roster')], default='open', max_length=10, verbose_name='who may enter')),
                ('code', models.CharField(default=accounts.invitations.new_code, max_length=10, unique=True, verbose_name='invitation code')),
                ('deadline', models.DateTimeField(blank=True, help_text='The last valid version uploaded before it is the one that plays.', null=True)),
                ('time_zone', models.CharField(default='UTC', help_text='Deadlines are typed and shown in this zone.', max_length=64)),
                ('cpu_seconds', models.PositiveSmallIntegerField(default=30, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(600)], verbose_name='CPU seconds a game')),
                ('memory_mb', models.PositiveSmallIntegerField(default=512, validators=[django.core.validators.MinValueValidator(64), django.core.validators.MaxValueValidator(8192)], verbose_name='memory in MB')),
                ('runtimes', models.JSONField(blank=True, default=list, help_text='Empty allows them all.', verbose_name='languages')),
                ('bots_per_author', models.PositiveSmallIntegerField(default=5, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(100)])),
                ('block_games', models.PositiveSmallIntegerField(default=100, help_text="A match is played and stored in blocks. A bot's process lives for half a block.", validators=[django.core.validators.MinValueValidator(2), django.core.validators.MaxValueValidator(1000)], verbose_name='games in a block')),
                ('league', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='contest', to='league.league')),
            ],
        ),
        migrations.CreateModel(
            name='Duel',
            fields=[
                ('match', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='duel', serialize=False, to='games.match')),
                ('kind', models.CharField(choices=[('fixture', 'league match'), ('yardstick', 'against a yardstick'), ('challenge', 'unrated challenge'), ('test', 'version test')], default='fixture', max_length=10)),
                ('seed', models.CharField(editable=False, help_text='Secret until the match is over.', max_length=64)),
                ('block_games', models.PositiveSmallIntegerField()),
                ('cpu_seconds', models.PositiveSmallIntegerField(verbose_name='CPU seconds a game')),
                ('memory_mb', models.PositiveSmallIntegerField(verbose_name='memory in MB')),
                ('sums', models.JSONField(editable=False, help_text="A cache: its blocks' tallies, added up.", null=True)),
                ('pruned', models.BooleanField(default=False, help_text='Its replays and logs are gone. Its scores stay.')),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('challenger', models.ForeignKey(blank=True, help_text='Who asked for a challenge or a test.', null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='challenges', to=settings.AUTH_USER_MODEL)),
                ('event', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='duels', to='league.event')),
            ],
        ),
        migrations.CreateModel(
            name='Block',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('done', models.BooleanField(default=False)),
                ('turn', models.PositiveBigIntegerField(default=0, help_text='Lower turns are claimed first.')),
                ('due_at', models.DateTimeField(db_default=django.db.models.functions.datetime.Now(), help_text='It can be claimed from then: when its lease, or a pause, runs out.')),
                ('lease', models.UUIDField(blank=True, help_text='Known only to the worker that holds it.', null=True)),
                ('attempts', models.PositiveSmallIntegerField(default=0, help_text='Claims that were not handed back.')),
                ('worker', models.CharField(blank=True, help_text='Who claimed it last.', max_length=255)),
                ('error', models.TextField(blank=True, help_text='What went wrong on our side in the last attempt.')),
                ('number', models.PositiveIntegerField(help_text='Its place in the match, from 0.')),
                ('seconds', models.FloatField(default=0, help_text='How long it held a worker.')),
                ('duel', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='blocks', to='bots.duel')),
            ],
        ),
        migrations.CreateModel(
            name='Fault',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('seat', models.PositiveSmallIntegerField(choices=[(0, 'first player'), (1, 'second player')])),
                ('game', models.PositiveIntegerField(help_text="The game's number in the match.")),
                ('hand', models.PositiveSmallIntegerField(help_text="The hand's number in the game.")),
                ('move', models.PositiveSmallIntegerField(help_text='How many moves of that hand had been made.')),
                ('moves', models.BinaryField(help_text='That hand up to the fault, packed, if it had been dealt.', null=True)),
                ('reason', models.TextField(blank=True, help_text='For its author only: a traceback quotes the source.')),
                ('duel', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='faults', to='bots.duel')),
            ],
            options={
                'ordering': ['duel_id', 'game'],
            },
        ),
        migrations.CreateModel(
            name='HeldUpload',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('filename', models.CharField(max_length=255)),
                ('data', models.BinaryField()),
                ('framework_filename', models.CharField(blank=True, max_length=255)),
                ('framework', models.BinaryField(help_text='What an EAAI entry was written against.', null=True)),
                ('held_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('owner', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='held_uploads', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='Log',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('game', models.PositiveIntegerField(help_text="The game's number in the match.")),
                ('seat', models.PositiveSmallIntegerField(choices=[(0, 'first player'), (1, 'second player')])),
                ('lines', models.JSONField(help_text="A list of [hand's number, moves made before it was printed, text].")),
                ('duel', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='logs', to='bots.duel')),
            ],
            options={
                'ordering': ['duel_id', 'game', 'seat'],
            },
        ),
        migrations.CreateModel(
            name='Run',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('secret', models.CharField(default=bots.models.events.new_secret, editable=False, help_text='Never shown. The seed of each match in a round is a keyed hash of it.', max_length=64)),
                ('paused', models.BooleanField(default=False, help_text='Blocks in play finish, and no others start.')),
                ('late_entries', models.BooleanField(default=False, help_text='A bot that is uploaded while the event is in play joins it.')),
                ('fitted', models.CharField(blank=True, editable=False, help_text='A ladder: a digest of what it was ranked from.', max_length=64)),
                ('event', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='run', to='league.event')),
                ('yardsticks', models.ManyToManyField(blank=True, help_text='House bots that every entry also plays, for its grade.', related_name='+', to='bots.bot')),
            ],
        ),
        migrations.CreateModel(
            name='Student',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=80)),
                ('reference', models.CharField(blank=True, help_text="The teacher's own handle on them: an address or a number.", max_length=120)),
                ('code', models.CharField(default=accounts.invitations.new_code, help_text='Claims this place.', max_length=10, unique=True)),
                ('hands_in', models.BooleanField(default=False, help_text='They joined by a code, and were told that organisers get their source.')),
                ('extension', models.DateTimeField(blank=True, help_text='Their own, later deadline.', null=True)),
                ('league', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='students', to='league.league')),
                ('user', models.ForeignKey(blank=True, help_text='Empty until they use their code.', null=True, on_delete=django.db.models.deletion.CASCADE, related_name='studies', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'ordering': ['name', 'pk'],
            },
        ),
        migrations.CreateModel(
            name='Version',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveIntegerField(help_text='From 1, in the order of upload.')),
                ('filename', models.CharField(blank=True, help_text='What the upload was called.', max_length=255)),
                ('sha256', models.CharField(blank=True, help_text='Of the upload, as `sha256sum` gives it.', max_length=64)),
                ('runtime', models.CharField(max_length=20)),
                ('entry', models.TextField(blank=True, help_text="The file that is run, or an EAAI entry's class.")),
                ('uploaded_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('status', models.CharField(choices=[('pending', 'being checked'), ('ready', 'ready'), ('failed', 'failed')], default='pending', max_length=10)),
                ('seconds_a_game', models.FloatField(blank=True, help_text='Its CPU time, as validation found.', null=True)),
                ('bot', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='versions', to='bots.bot')),
                ('file', models.ForeignKey(blank=True, help_text='Empty for a house bot and a retired one.', null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='versions', to='bots.botfile')),
            ],
            options={
                'ordering': ['bot_id', '-number'],
            },
        ),
        migrations.CreateModel(
            name='Validation',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('done', models.BooleanField(default=False)),
                ('turn', models.PositiveBigIntegerField(default=0, help_text='Lower turns are claimed first.')),
                ('due_at', models.DateTimeField(db_default=django.db.models.functions.datetime.Now(), help_text='It can be claimed from then: when its lease, or a pause, runs out.')),
                ('lease', models.UUIDField(blank=True, help_text='Known only to the worker that holds it.', null=True)),
                ('attempts', models.PositiveSmallIntegerField(default=0, help_text='Claims that were not handed back.')),
                ('worker', models.CharField(blank=True, help_text='Who claimed it last.', max_length=255)),
                ('error', models.TextField(blank=True, help_text='What went wrong on our side in the last attempt.')),
                ('hands', models.PositiveIntegerField(default=0, help_text='How many it played.')),
                ('problem', models.TextField(blank=True, help_text='Why it failed.')),
                ('log', models.TextField(blank=True, help_text='What it printed.')),
                ('league', models.ForeignKey(blank=True, help_text='Whose rules and limits.', null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='league.league')),
                ('version', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='validation', to='bots.version')),
            ],
        ),
        migrations.CreateModel(
            name='Rung',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('rank', models.PositiveIntegerField()),
                ('rating', models.FloatField()),
                ('margin', models.FloatField(help_text="The rating's 95% interval reaches this far on either side.")),
                ('games', models.PositiveIntegerField()),
                ('best_rank', models.PositiveIntegerField(help_text='The highest place that its games leave open.')),
                ('worst_rank', models.PositiveIntegerField(help_text='The lowest.')),
                ('event', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='rungs', to='league.event')),
                ('player', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='rungs', to='league.player')),
                ('version', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='rungs', to='bots.version')),
            ],
            options={
                'ordering': ['event_id', 'rank'],
            },
        ),
        migrations.CreateModel(
            name='Entrant',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('bot', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='entrants', to='bots.bot')),
                ('player', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='entrant', to='league.player')),
                ('benched', models.ForeignKey(blank=True, help_text="A version that kept faulting, which this league's ladders no longer play.", null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='bots.version')),
            ],
        ),
        migrations.AddField(
            model_name='duel',
            name='away',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='away_duels', to='bots.version'),
        ),
        migrations.AddField(
            model_name='duel',
            name='home',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='home_duels', to='bots.version'),
        ),
        migrations.AddConstraint(
            model_name='bot',
            constraint=models.UniqueConstraint(models.F('owner'), django.db.models.functions.text.Lower('name'), condition=models.Q(('retired', False)), name='bot_name_is_unique_for_its_owner'),
        ),
        migrations.AddConstraint(
            model_name='bot',
            constraint=models.UniqueConstraint(condition=models.Q(('house', True)), fields=('name',), name='house_bot_is_unique'),
        ),
        migrations.AddConstraint(
            model_name='botfile',
            constraint=models.UniqueConstraint(fields=('owner', 'sha256'), name='bot_file_is_stored_once'),
        ),
        migrations.AddIndex(
            model_name='block',
            index=models.Index(condition=models.Q(('done', False)), fields=['turn', 'id'], name='blocks_to_play'),
        ),
        migrations.AddConstraint(
            model_name='block',
            constraint=models.UniqueConstraint(fields=('duel', 'number'), name='block_number_is_unique'),
        ),
        migrations.AddConstraint(
            model_name='log',
            constraint=models.UniqueConstraint(fields=('duel', 'game', 'seat'), name='log_is_stored_once'),
        ),
        migrations.AddConstraint(
            model_name='student',
            constraint=models.UniqueConstraint(fields=('league', 'user'), name='student_joins_once'),
        ),
        migrations.AddConstraint(
            model_name='version',
            constraint=models.UniqueConstraint(fields=('bot', 'number'), name='version_number_is_unique'),
        ),
        migrations.AddIndex(
            model_name='validation',
            index=models.Index(condition=models.Q(('done', False)), fields=['id'], name='validations_to_do'),
        ),
        migrations.AddConstraint(
            model_name='rung',
            constraint=models.UniqueConstraint(fields=('event', 'player'), name='player_has_one_rung'),
        ),
    ]

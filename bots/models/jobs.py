"""The jobs that run bots: trials, blocks of games and fingerprints."""

from collections.abc import Collection
from typing import Self, TypeVar

from django.db import models
from django.db.models import Q

from bots.models.bots import Version
from bots.models.contests import Student
from bots.models.duels import Duel
from core import fields
from core.models import unsuspended
from jobs.models import Job, JobQuerySet, Queue
from jobs.models import Worker as BaseWorker
from league.models import Event, League

J = TypeVar("J", bound=Job)


class Worker(BaseWorker):
    """Gives the admin's list of workers its documented address, /admin/bots/worker/."""

    class Meta:
        proxy = True


class OneVersionQuerySet(JobQuerySet[J]):
    def for_worker(self, runtimes: Collection[str] | None) -> Self:
        jobs = self.claimable().filter(unsuspended("version__bot", "league"))
        return jobs if runtimes is None else jobs.filter(version__runtime__in=runtimes)


class Validation(Job):
    """A version's trial against a house bot, and the report that its author reads."""

    version = models.OneToOneField(Version, models.CASCADE, related_name="validation")
    league = models.ForeignKey(
        League, models.SET_NULL, null=True, blank=True, related_name="+", help_text="Whose rules and limits."
    )
    hands = fields.PositiveIntegerField(default=0, help_text="How many it played.")
    problem = fields.TextField(blank=True, help_text="Why it failed.")
    log = fields.TextField(blank=True, help_text="What it printed.")

    objects = OneVersionQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["id"], condition=Q(done=False), name="validations_to_do")]

    def __str__(self) -> str:
        return f"Validation of {self.version}"

    def events(self) -> models.QuerySet[Event]:
        """The events that may be waiting for its verdict."""
        return Event.objects.unfinished().filter(entries__player__entrant__bot__versions=self.version_id)

    @property
    def waiting(self) -> str:
        """Why there is no verdict yet, if that is more than the queue."""
        if self.done:
            return ""
        if self.league and self.league.suspended:
            return "Its contest is suspended. The trial starts when that is lifted."
        if Validation.objects.stuck().filter(pk=self.pk).exists():
            return "The trial keeps failing on our side, which is no fault of this bot. An administrator can retry it."
        workers = Worker.objects.present().serving(Queue.Name.MATCHES)
        problems = [worker.sandbox_problem for worker in workers if self.version.runtime in worker.runtimes]
        if not problems:
            return f"No worker that has {self.version.language} is running. The trial starts when one is."
        return f"Uploads are waiting. {problems[0]}" if all(problems) else ""


class BlockQuerySet(JobQuerySet["Block"]):
    def wanted(self) -> Self:
        """The blocks that are still to be played, leaving out those of a match that an organiser has ended."""
        return self.filter(done=False, duel__match__over=False)

    def untaken(self) -> Self:
        """The blocks that no worker has, has played or has failed at."""
        return self.filter(held__isnull=True, attempts=0)

    def for_worker(self, runtimes: Collection[str] | None) -> Self:
        return self.claimable().filter(ahead=False).playable(runtimes)

    def ahead_for_worker(self, runtimes: Collection[str] | None) -> Self:
        """One that has failed waits for its turn, and so does one that a bot would forfeit."""
        jobs = self.claimable().untaken().filter(ahead=True).playable(runtimes)
        present = Q(duel__home__bot__retired=False, duel__away__bot__retired=False)
        return jobs.filter(present, unsuspended("duel__home__bot", "duel__away__bot"))

    def playable(self, runtimes: Collection[str] | None = None) -> Self:
        jobs = self.wanted().exclude(duel__event__run__paused=True)
        jobs = jobs.filter(unsuspended("duel__event__season__league", "duel__submission__assignment__league"))
        # A suspended bot forfeits, so as to hold up nobody. But a grade can wait.
        jobs = jobs.filter(Q(duel__submission=None) | unsuspended("duel__home__bot", "duel__away__bot"))
        if runtimes is None:
            return jobs
        return jobs.filter(duel__home__runtime__in=runtimes, duel__away__runtime__in=runtimes)


class Block(Job):
    """A run of a match's games: the unit of leasing and storage. `bots.competitions.block_queue` has the rules."""

    duel = models.ForeignKey(Duel, models.CASCADE, related_name="blocks", db_index=False)
    number = fields.PositiveIntegerField(help_text="The order in which its match's blocks were queued, from 0.")
    first_game = fields.PositiveIntegerField(null=True, help_text="If empty, it has the next games of its match.")
    last_game = fields.PositiveIntegerField(null=True)
    ahead = models.BooleanField(default=False, help_text="An earlier block of its match has still to be stored.")
    held = models.BinaryField(null=True, help_text="Games that have been played, and wait to be stored.")
    seconds = models.FloatField(default=0, help_text="How long it held a worker.")

    objects = BlockQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["duel", "number"], name="block_number_is_unique")]
        indexes = [models.Index(fields=["id"], condition=Q(done=False), name="blocks_to_play")]

    def __str__(self) -> str:
        return f"Block {self.number + 1} of match {self.duel_id}"

    @property
    def games(self) -> range:
        """The numbers of its games."""
        return range(self.first_game or 0, (self.last_game or -1) + 1)

    def events(self) -> models.QuerySet[Event]:
        """Its event, if that has a result to act on."""
        return Event.objects.filter(duels=self.duel_id, duels__match__over=True)


class Fingerprint(Job):
    """How a version plays its league's secret deals, and which other versions it was found to play like."""

    league = models.ForeignKey(League, models.CASCADE, related_name="fingerprints", db_index=False)
    version = models.ForeignKey(Version, models.CASCADE, related_name="+")
    rules = fields.JSONField(help_text="The league's, when it was asked for.")
    seed = fields.CharField(max_length=64, editable=False, help_text="The same for all of a league's. Never shown.")
    student = models.ForeignKey(
        Student, models.SET_NULL, null=True, blank=True, related_name="+", help_text="Whose bot it was, at the time."
    )
    format = fields.PositiveSmallIntegerField(default=1, help_text="Of `hands`. An outdated one is taken again.")
    hands = fields.JSONField(default=dict, help_text="For each deal, what the bot held and did at each turn.")
    telling = models.BooleanField(default=False, help_text="It has enough turns to be judged by.")
    alike = fields.JSONField(default=list, help_text="[version, share of decisions] for each that it was like.")

    objects = OneVersionQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["league", "version"], name="fingerprint_is_taken_once")]
        indexes = [models.Index(fields=["id"], condition=Q(done=False), name="fingerprints_to_take")]

    def __str__(self) -> str:
        return f"Fingerprint of {self.version}"

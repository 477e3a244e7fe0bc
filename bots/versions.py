"""Upload a version of a bot, put an earlier one back in play, and retire a bot.

The web process only reads and packs an upload. A worker is the first to run it.
"""

import hashlib
import json
import re
from collections.abc import Mapping
from typing import Any

from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import Max, Q, Sum

from accounts.models import User
from bots.competitions import duels, entries, quotas
from bots.courses import integrity, roster
from bots.models import (
    Block,
    Bot,
    BotFile,
    Contest,
    Duel,
    Fault,
    Fingerprint,
    Log,
    Mark,
    Pick,
    Submission,
    Validation,
    Version,
)
from core.ratelimit import RateLimit
from core.text import folded, tidy
from games import actions
from jobs.models import Queue, Worker
from jobs.tasks import wake_workers
from league import members
from league.draw.entries import withdraw
from league.models import Event, League, Player
from league.validators import save_checked
from upcard_kit.arena.allowed_packages import allowed_packages
from upcard_kit.arena.blocks import GAVE_UP
from upcard_kit.arena.faults import PackageError
from upcard_kit.arena.limits import MB
from upcard_kit.arena.packaging import packages, requirements
from upcard_kit.arena.packaging.archives import MAX_PACKED
from upcard_kit.arena.packaging.packages import Package, Upload
from upcard_kit.arena.runtimes import RUNTIMES

UPLOADS = RateLimit("uploads from you", 120, 3600)
MAX_BOTS = 50
MAX_VERSIONS = 1000
MAX_STORED = 1024 * MB
MAX_PARAMETER_CHARACTERS = 4000
_COPIED = (
    *("file_id", "filename", "sha256", "runtime", "entry", "plays", "borrows", "parameters", "note", "prelude_id"),
    *("status", "seconds_a_game", "sleep_a_game"),
)


def read_upload(file: "UploadedFile[bytes]") -> Upload:
    """Read one byte past the limit at most, which is enough to refuse a larger file."""
    return Upload(file.name or "bot", file.read(MAX_PACKED + 1))


def submit_bot(
    user: User,
    name: str,
    upload: Upload,
    *,
    league: League | None = None,
    entry: str = "",
    framework: Upload | None = None,
    parameters: Mapping[str, Any] | None = None,
    note: str = "",
) -> Version:
    """Store a version, enter its bot in the league, and ask for its trial. Raises `PackageError` too.

    The same files and parameters again are the same version, so an upload is safe to retry.
    """
    UPLOADS.spend(user.pk)
    package = packages.build(upload, entry, framework)
    _check_parameters(parameters := dict(parameters or {}), package)
    offered = offered_runtimes()
    if package.runtime not in offered:
        labels = ", ".join(RUNTIMES[runtime].label for runtime in offered)
        raise ValidationError(f"No worker of this site has {RUNTIMES[package.runtime].label}. They have: {labels}.")
    if unmet := package.requirements and requirements.unmet(package.requirements, offered_packages(), "this site"):
        raise PackageError(unmet)
    with transaction.atomic():
        if league:
            league.lock()
            entries.check_runtime(league, package.runtime)
            entries.check_networks(league, package.borrows)
        user.lock()
        bot = _team_bot(user, name, league) or _own_bot(user, name)
        version = _add_version(user, bot, upload, package, parameters, league)
        if note:
            write_note(version, note)
        if league:
            entries.enter(version.bot, league)
        wake_workers()
    return version


def usual_league(user: User, name: str) -> League | None:
    """The contest that a student means by naming none: the one that has the bot, or their only open one."""

    def has_the_bot(league: League) -> bool:
        return any(folded(bot.name) == folded(tidy(name)) for bot in entries.team_bots(league, user))

    classes = list(entries.classes_of(user))
    meant = list(filter(has_the_bot, classes)) or [each for each in classes if not entries.missed_deadline(each, user)]
    return meant[0] if len(meant) == 1 else None


def _check_parameters(parameters: dict[str, Any], package: Package) -> None:
    """Whether the bot has them is for its trial to say."""
    if parameters and package.runtime == "eaai":
        raise PackageError("An entry to the EAAI challenge has no parameters.")
    if wrong := [name for name in parameters if not re.fullmatch(r"[A-Za-z]\w*", name)]:
        raise ValidationError(f"A parameter's name is a letter, then letters, digits or _, and not “{wrong[0][:40]}”.")
    if len(json.dumps(parameters)) > MAX_PARAMETER_CHARACTERS:
        raise ValidationError(f"Parameters can take {MAX_PARAMETER_CHARACTERS:,} characters. Put more in a file.")


def offered_runtimes() -> list[str]:
    """The runtimes that some worker has. While none has reported, an upload in any language may wait for one."""
    workers = Worker.objects.present().serving(Queue.Name.MATCHES)
    installed = {name for names in workers.values_list("runtimes", flat=True) for name in names}
    return [name for name in RUNTIMES if name in installed or not installed]


def offered_packages() -> dict[str, str]:
    """The packages that every worker has, since any may get the bot. While none has reported, this machine's."""
    reports = Worker.objects.present().serving(Queue.Name.MATCHES).values_list("packages", flat=True)
    first, *others = [packages for packages in reports if packages] or [allowed_packages().versions]
    return {name: version for name, version in first.items() if all(name in other for other in others)}


def _team_bot(user: User, name: str, league: League | None) -> Bot | None:
    """The team's bot of that name. Where a team may have only one, the name does not matter."""
    if league is None or not user.studies.filter(league=league).exclude(team="").exists():
        return None
    shared = list(entries.team_bots(league, user))
    if len(shared) == Contest.of(league).bots_per_author == 1:
        return shared[0]
    named = [bot for bot in shared if folded(bot.name) == folded(tidy(name))]
    return min(named, key=lambda bot: bot.owner_id != user.pk, default=None)


def _own_bot(user: User, typed: str) -> Bot:
    name = tidy(typed)
    if not 0 < len(name) <= 40 or re.match(r"house\s*:", folded(name)):
        raise ValidationError("A bot's name has 1 to 40 characters, and does not begin with “house:”.")
    own = user.bots.filter(retired=False)
    if namesakes := [bot for bot in own if folded(bot.name) == folded(name)]:
        return next((bot for bot in namesakes if bot.name == name), namesakes[0])
    if own.count() >= MAX_BOTS:
        raise ValidationError(f"You have {MAX_BOTS} bots, which is the most. Retire one first.")
    return user.bots.create(name=name)


def _add_version(
    user: User, bot: Bot, upload: Upload, package: Package, parameters: dict[str, Any], league: League | None
) -> Version:
    digest = hashlib.sha256(package.data).hexdigest()
    entries.check_unsuspended(Bot.objects.select_for_update().get(pk=bot.pk))  # Teammates may upload at once.
    last = bot.versions.first()
    same = (
        last is not None
        and bot.versions.filter(pk=last.pk, file__sha256=digest).exists()
        and last.plays_as == Version(file_id=last.file_id, parameters=parameters).plays_as
    )
    # One that failed under another league's rules or limits deserves another trial.
    if last and same and (last.status != Version.Status.FAILED or last.validation.league == league):
        return last
    number = _next_number(bot)
    if (file := user.bot_files.defer("data").filter(sha256=digest).first()) is None:
        stored, size = user.bot_files.aggregate(size=Sum("size", default=0))["size"], package.size
        if stored + size > MAX_STORED:
            raise ValidationError(
                f"Unpacked, this takes {size / MB:,.1f} MB, and your bots' files would pass {MAX_STORED // MB:,} MB. "
                "Retire a bot first."
            )
        file = BotFile.objects.create(owner=user, sha256=digest, data=package.data, size=size)
    version = bot.versions.create(
        number=number,
        file=file,
        filename=tidy(upload.name)[-255:],
        sha256=upload.sha256,
        runtime=package.runtime,
        entry=package.entry,
        plays=package.plays,
        borrows=package.borrows,
        parameters=parameters,
        uploaded_by=None if bot.owner_id == user.pk else user,
    )
    quotas.check_trials(user)
    Validation.objects.create(version=version, league=league, account=user)
    return version


def _next_number(bot: Bot) -> int:
    if (last := bot.versions.aggregate(last=Max("number", default=0))["last"]) >= MAX_VERSIONS:
        raise ValidationError(f"{bot} has {MAX_VERSIONS:,} versions, which is the most. Upload under a new name.")
    return int(last) + 1


def current(bot: Bot) -> Version | None:
    """The version that is in play, or will be if it passes its trial."""
    return bot.versions.exclude(status=Version.Status.FAILED).first()


@transaction.atomic
def restore(user: User, earlier: Version) -> Version:
    """Put a version back in play as its bot's next one, which needs no trial. If it is in play, return what plays.

    It counts as an upload made now. So it is late for a deadline that has passed, an event that has begun keeps the
    version that it began with, and no result changes hands.
    """
    for league in League.objects.filter(players__entrant__bot=earlier.bot_id).order_by("pk"):
        league.lock()
    user.lock()
    bot = Bot.objects.select_for_update().get(pk=earlier.bot_id)
    _check_changeable(bot)
    if not earlier.ready:
        raise ValidationError(f"{earlier} has not passed its trial, so it cannot be put back in play.")
    if (playing := current(bot)) and playing.plays_as == earlier.plays_as:
        return playing
    UPLOADS.spend(user.pk)
    version = bot.versions.create(
        number=_next_number(bot),
        restored_from=earlier.number,
        uploaded_by=None if bot.owner_id == user.pk else user,
        **{name: getattr(earlier, name) for name in _COPIED},
    )
    for trial in Validation.objects.filter(version=earlier).values("league_id", "hands", "log"):
        Validation.objects.create(version=version, account=user, done=True, **trial)
    entries.join_events(bot)
    return version


def write_note(version: Version, note: str) -> None:
    _check_changeable(version.bot)
    version.note = tidy(note)
    version.save(update_fields=["note"])


def _check_changeable(bot: Bot) -> None:
    if bot.house or bot.retired:
        raise ValidationError(f"{bot} is a house bot." if bot.house else f"{bot} has been retired.")


@transaction.atomic
def retire(bot: Bot) -> None:
    """Delete a bot's logs, and its files unless they were handed in. It forfeits its remaining games.

    Its results stay, since they are its opponents' results too.
    """
    for player in Player.objects.filter(entrant__bot=bot).select_related("league").order_by("league_id"):
        _leave(player)
    playing = Duel.objects.of(bot).in_play()
    duels.lock(playing)  # A block that was being stored meanwhile would bring logs with it.
    for duel in playing.filter(event=None, submission=None):
        _end_unrated(duel)
    Block.objects.filter(duel__in=Duel.objects.of(bot), done=False).update(held=None)
    for seat, side in enumerate(("home", "away")):
        own = {"seat": seat, f"duel__{side}__bot": bot}
        Log.objects.filter(**own).delete()
        Fault.objects.filter(**own).exclude(reason__in=[GAVE_UP, Fault.RETIRED]).update(reason="")
    Validation.objects.filter(version__bot=bot).update(done=True, lease=None, problem="", log="")
    bot.versions.filter(status=Version.Status.PENDING).update(status=Version.Status.FAILED)
    bot.versions.update(filename="", note="")
    bot.retired = True
    bot.save(update_fields=["retired"])
    delete_unwanted_files()


def _leave(player: Player) -> None:
    player.league.lock()
    integrity.queue_graded(player.league, player.picks.all())
    save_checked(player, {"active": False}, ["active"])
    for event in Event.objects.unfinished().filter(entries__player=player):
        # Where all play all, leaving would hand one opponent a win and spare the bot its other losses.
        if not (event.format_spec.schedules_ahead and event.picks.filter(player=player).exists()):
            withdraw(event, player)


def _end_unrated(duel: Duel) -> None:
    with duels.changing(duel.pk) as now:
        if not now.match.over:
            (actions.stop_match if now.match.game_count else actions.void_match)(now.match, "A bot was retired")


def delete_unwanted_files() -> None:
    """Delete retired bots' files. A yardstick, or one handed in, stays as long as its event or assignment."""
    unwanted = Version.objects.filter(bot__retired=True, file__isnull=False)
    unwanted = unwanted.exclude(pk__in=Pick.objects.handed_in().values("version"))
    marked = Submission.objects.filter(grades__student__hands_in=True)
    unwanted = unwanted.exclude(pk__in=marked.values("version")).exclude(pk__in=Mark.objects.values("opponent"))
    # Or retiring it would keep a graded bot from being compared with the others.
    graded = Q(version__picks__isnull=False) | Q(version__submissions__final=True)
    to_compare = Fingerprint.objects.filter(graded, done=False).exclude(pk__in=Fingerprint.objects.stuck())
    unwanted = unwanted.exclude(pk__in=to_compare.values("version"))
    if files := list(unwanted.values_list("file", flat=True)):
        with transaction.atomic():
            unwanted.update(file=None, entry="", plays="", prelude=None, parameters={})
            BotFile.objects.filter(pk__in=files, versions=None).only("pk").delete()


def forget_author(user: User, **details: object) -> None:
    """Retire and rename the bots of an account that is being deleted, as a bot may bear its author's name."""
    # Or a worker could queue one more block in the name of an account that has gone.
    duels.lock(Duel.objects.filter(pk__in=Block.objects.filter(account=user, done=False).values("duel")))
    for bot in user.bots.all():
        retire(bot)
        bot.name = f"Retired bot {bot.pk}"
        bot.save(update_fields=["name"])
        for player in Player.objects.filter(entrant__bot=bot):
            members.change_player(player, name=bot.name, user=None)
            Player.history.filter(id=player.pk).delete()
    roster.forget_account(user)

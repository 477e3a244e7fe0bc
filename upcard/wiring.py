"""Every call from a lower app to a higher one.

Imports run down the apps. So a lower app sends a signal, declared in its `signals.py`, and this module says who
receives it. A signal's receivers are called in the order in which they are connected here.
"""

from datetime import datetime, timedelta

from django.db.models.signals import m2m_changed, post_delete, post_save, pre_delete
from django.dispatch import receiver
from django.utils import timezone

from accounts import signals as accounts
from accounts import tasks as account_tasks
from accounts.models import Token, User
from bots import access, versions
from bots import signals as bots
from bots import tasks as bot_tasks
from bots.competitions import duels, entries, quotas, runs
from bots.courses import absences, outages, roster
from bots.jobs import blocks, capabilities, fingerprints, package_cache, scheduler, trials
from bots.models import Block, Fingerprint, Validation
from cardroom import access as table_access
from cardroom import bot_seat, interruptions, revocations, seating
from cardroom import signals as cardroom
from cardroom import tasks as table_tasks
from cardroom.models import BotSeat, OnlineEvent
from core import signals as core
from core import tasks as core_tasks
from core.tasks import send_mail
from jobs import deferred, timers
from jobs import signals as jobs
from jobs import tasks as job_tasks
from jobs.models import RequestJob
from jobs.queue import Kind
from jobs.wakeups import send_on_commit
from league import leagues
from league import signals as league
from league import tasks as league_tasks
from league.models import Event, League, Player, PlayerLink
from league.results import result_notices
from reviews import jobs as review_jobs
from reviews.models import Review
from reviews.views import replays
from sheets import tasks as sheet_tasks
from sheets.models import SheetImport
from sheets.reader.class_lists import read_class_list

# One account's jobs are taken in this order.
JOB_KINDS = [
    Kind("Card tables", BotSeat, bot_seat.host),  # A person is waiting for the move.
    Kind("Validations", Validation, trials.validate),
    Kind("Reviews", Review, review_jobs.review),  # Behind blocks, a review would wait for the end of a whole match.
    Kind("Exports and imports", RequestJob, deferred.run),
    Kind("Matches", Block, blocks.play, awaited=False),
    Kind("Fingerprints", Fingerprint, fingerprints.take, awaited=False),
]

# Timers are stored under these names, so a new name for one needs a migration.
HOUR = timedelta(hours=1)
TIMERS = {
    "league": timers.Kind(league_tasks.after_change),
    "upcoming events": timers.Kind(league_tasks.find_upcoming_events, every=HOUR),
    "results": timers.Kind(result_notices.send_when_over),
    "ratings": timers.Kind(league_tasks.refresh_ratings, every=HOUR),
    "bots": timers.Kind(bot_tasks.sweep, every=HOUR),
    "tables": timers.Kind(table_tasks.sweep, every=HOUR),
    "whose move": timers.Kind(table_tasks.tell_whose_move, every=HOUR),
    "old tables": timers.Kind(table_tasks.prune, every=HOUR),
    "imports": timers.Kind(sheet_tasks.clear_abandoned_imports, every=HOUR),
    "sessions": timers.Kind(account_tasks.forget_expired, every=HOUR),
    "request keys": timers.Kind(core_tasks.delete_expired_keys, every=HOUR),
    "mail": timers.Kind(send_mail, every=HOUR),
    "old mail": timers.Kind(core_tasks.forget_old_mail, every=HOUR),
    "old notices": timers.Kind(league_tasks.forget_old_notices, every=HOUR),
    "jobs": timers.Kind(job_tasks.tidy, every=HOUR),
    "old exports": timers.Kind(deferred.delete_expired, every=timedelta(minutes=15)),
}

# The templates that `{% panels "place" %}` includes.
PANELS = {
    "bot league": ["bots/on_league.html", "bots/assignments.html"],
    "bot event": ["bots/on_event.html"],
    "bot event desk": ["bots/controls.html"],
    "bot event matches": ["bots/on_matches.html"],
    "bot match": ["bots/on_match.html"],
    "bot actions": ["cardroom/on_bot.html"],
    "fixture": ["cardroom/on_match.html"],
    "corrections": ["cardroom/on_corrections.html"],
    "league file": ["cardroom/on_export.html"],
    "home": ["cardroom/your_move.html"],
    "match": ["reviews/on_match.html"],
    "person": ["reviews/on_player.html"],
    "replay": ["reviews/on_replay.html"],
    "replay move": ["reviews/on_move.html"],
}

# What the demo pad and the card tables keep in a guest's session.
GUEST_SESSION_KEYS = {"try", "seats"}


@receiver(accounts.guest_keys_wanted)
def guest_session_keys(**details: object) -> set[str]:
    return GUEST_SESSION_KEYS


@receiver(jobs.kinds_wanted)
def job_kinds(**details: object) -> list[Kind]:
    return JOB_KINDS


@receiver(jobs.timer_kinds_wanted)
def timer_kinds(**details: object) -> dict[str, timers.Kind]:
    return TIMERS


@receiver(core.panels_wanted)
def panels(place: str, **details: object) -> list[str]:
    return PANELS[place]


@receiver(core.mail_due)
def wake_outbox(at: datetime, key: int = 0, **details: object) -> None:
    timers.set_timer("mail", key, at)
    if at <= timezone.now():
        send_on_commit(send_mail)


jobs.outage_ended.connect(outages.postpone_deadlines)
jobs.runtimes_wanted.connect(capabilities.runnable)
jobs.job_ran.connect(scheduler.after_job, sender=Block)
jobs.job_ran.connect(scheduler.after_job, sender=Validation)
jobs.job_ran.connect(table_tasks.after_bots_job, sender=BotSeat)
jobs.worker_reporting.connect(capabilities.describe)
jobs.worker_reported.connect(package_cache.tidy)

accounts.code_offered.connect(roster.is_code)
accounts.address_offered.connect(roster.is_listed)
accounts.address_verified.connect(roster.welcome)
accounts.deletion_warnings_wanted.connect(leagues.sole_organiser_warnings)
accounts.account_deleting.connect(SheetImport.forget_account)
accounts.account_deleting.connect(roster.leave_bots_to_teams)
accounts.account_deleting.connect(versions.forget_author)

league.code_typed.connect(roster.address_of_code)
league.code_typed.connect(table_access.address_of_code)
league.memberships_wanted.connect(access.studied_in)
league.online_mode_wanted.connect(OnlineEvent.mode_of)
league.card_tables_wanted.connect(seating.card_tables)
league.league_changed.connect(table_tasks.after_league_change)
league.league_changed.connect(bot_tasks.after_change)
league.league_started.connect(quotas.sponsor_league)
league.terms_set.connect(quotas.check_terms)
league.terms_set.connect(entries.check_own_rules)
league.event_planned.connect(quotas.check_plan)
league.event_planned.connect(entries.check_own_rules)
league.event_copied.connect(OnlineEvent.copy_terms)
league.event_copied.connect(runs.copy_choices)
league.event_moved.connect(absences.follow_event)
league.event_grew.connect(quotas.check_queue)
league.match_rebuilt.connect(duels.rebuild)
league.online_match_ruled.connect(interruptions.follow_match)
league.history_wanted.connect(interruptions.history)

post_delete.connect(revocations.after_league_edit, sender=PlayerLink)
for model in (Player, Event, League):
    post_save.connect(revocations.after_league_edit, sender=model)
m2m_changed.connect(revocations.after_league_edit, sender=League.organisers.through)
post_save.connect(revocations.after_account_edit, sender=User)
pre_delete.connect(revocations.after_account_edit, sender=User)
post_delete.connect(revocations.after_token_deleted, sender=Token)
accounts.session_ended.connect(revocations.after_sign_out)

bots.class_list_given.connect(read_class_list)
bots.duel_pruned.connect(review_jobs.prune)

cardroom.replay_context_wanted.connect(replays.review_of_hand)
cardroom.table_resumed.connect(review_jobs.forget_resumed)

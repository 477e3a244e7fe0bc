"""A class contest for tests. Its bots are stored as having passed their trials, which saves most of the time."""

import hashlib
import io
import zipfile
from datetime import timedelta
from decimal import Decimal

from django.utils import timezone

from accounts.models import User
from bots.competitions import enrolment, entries
from bots.courses import assignments, contests, roster
from bots.courses.grades import Grades
from bots.models import BotFile
from tests.kit.sources import source
from upcard_kit.arena.packaging import packages


def make_contest(organiser, **settings):
    return contests.create("CS", organiser, **{"preset": "classic", "public": True, **settings})


def hand_in(user, league, code=None, name="bot"):
    package = packages.pack(packages.Upload("bot.py", (code or source()).encode()))
    digest = hashlib.sha256(package.data).hexdigest()
    file, _ = BotFile.objects.get_or_create(owner=user, sha256=digest, defaults={"data": package.data})
    bot, _ = user.bots.get_or_create(name=name, retired=False)
    version = bot.versions.create(
        number=bot.versions.count() + 1, file=file, sha256=digest, runtime="python", entry=package.entry, status="ready"
    )
    entries.enter(bot, league)
    entries.join_events(bot)
    return version


def students(league, *names):
    """Accounts that have joined by their own codes and handed in the same bot."""
    users = []
    for place in enrolment.add_students(league, [(name, "") for name in names]):
        users.append(user := User.objects.create(username=f"{place.name.lower()}1"))
        roster.join(user, place.code)
        hand_in(user, league)
    return users


def team(league, name, *members):
    """Accounts that have joined one team by their own codes, and have no bot yet."""
    places = enrolment.add_students(league, [enrolment.Details(member, team=name) for member in members])
    return [roster.join(User.objects.create(username=f"{place.name.lower()}1"), place.code).user for place in places]


def mark(opponent="random", win_rate="0.5", points=70):
    version = entries.house_bots().get(name=opponent).versions.get() if isinstance(opponent, str) else opponent
    return {"opponent": version, "win_rate": Decimal(win_rate), "points": Decimal(points)}


def set_assignment(league, *marks, **values):
    usual = {"name": "First", "deadline": timezone.now() + timedelta(days=7), "games": 2}
    return assignments.create(league, marks=marks or [mark()], **usual | values)


def grades(event):
    event.refresh_from_db()
    sheet = Grades(event)
    return {row[0]: dict(zip(sheet.headings, row, strict=True)) for row in sheet.rows()}


def sources(event):
    event.refresh_from_db()
    Grades(event).sources().write(file := io.BytesIO(), lambda done, total: None)
    with zipfile.ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}

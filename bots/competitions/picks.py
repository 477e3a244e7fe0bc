"""Which version plays for each bot in an event, and whose grade it earns. Call these under the league's lock."""

from collections.abc import Mapping

from django.db.models import QuerySet

from bots.models import Pick, Student, Version
from league.models import Event, League
from league.models.events import OPEN_STATES


def pick(event: Event, versions: Mapping[int, Version]) -> None:
    """Note that these versions, by player, are the ones that play from here on."""
    picked = dict(event.picks.values_list("player", "version"))
    new = {player: version for player, version in versions.items() if picked.get(player) != version.pk}
    if new:
        Pick.objects.bulk_create(
            [Pick(event=event, player_id=player, version=each, name=each.bot.name) for player, each in new.items()],
            update_conflicts=True,
            unique_fields=["event", "player"],
            update_fields=["version"],
        )
        _credit(event.league, event.picks.filter(player__in=new.keys() - picked.keys()))


def follow_roster(league: League) -> None:
    """Give each student the grades of their team's bots, and no others, in every event that has not finished."""
    _credit(league, Pick.objects.filter(event__season__league=league, event__state__in=OPEN_STATES))


def _credit(league: League, picks: QuerySet[Pick]) -> None:
    """Whoever was taken off the roster, or deleted their account, keeps the grade of a bot that has begun."""
    if not (found := list(picks.select_related("version__bot", "student"))):
        return
    teams, credited, shares = Student.objects.filter(league=league).teams(), [], []
    share = Pick.teammates.through
    for pick in found:
        author = pick.version.bot.owner_id or 0
        team = teams.get(author, [])
        if team or not (pick.student and (pick.student.removed or pick.student.account_deleted)):
            pick.student = next((student for student in team if student.user_id == author), None)
            shares += [share(pick_id=pick.pk, student_id=student.pk) for student in team if student != pick.student]
            credited.append(pick)
    Pick.objects.bulk_update(credited, ["student"], batch_size=200)
    share.objects.filter(pick__in=credited, student__removed=False).delete()
    share.objects.bulk_create(shares, ignore_conflicts=True)

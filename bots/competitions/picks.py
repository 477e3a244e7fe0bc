"""Which version plays for each bot in an event, and whose grade it earns. Call these under the league's lock."""

from collections.abc import Mapping

from bots.models import Pick, Student, Version
from league.models import Event
from league.models.events import OPEN_STATES


def pick(event: Event, versions: Mapping[int, Version]) -> None:
    """Note that these versions, by player, are the ones that play from here on."""
    picked = dict(event.picks.values_list("player", "version"))
    new = {player: version for player, version in versions.items() if picked.get(player) != version.pk}
    students = {student.user_id: student for student in event.league.students.exclude(user=None)} if new else {}
    Pick.objects.bulk_create(
        [
            Pick(
                event=event, player_id=player, version=each, student=students.get(each.bot.owner_id), name=each.bot.name
            )
            for player, each in new.items()
        ],
        update_conflicts=True,
        unique_fields=["event", "player"],
        update_fields=["version"],
    )


def follow_account(student: Student) -> None:
    """Give a student the grades of their account's bots, and no others, in every event that has not finished."""
    running = Pick.objects.filter(event__season__league=student.league, event__state__in=OPEN_STATES)
    running.filter(student=student).update(student=None)
    if student.user_id:
        running.filter(version__bot__owner=student.user_id).update(student=student)

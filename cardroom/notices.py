"""Tell players that a move is due, or that a match was lost on time."""

from datetime import datetime

from django.utils import timezone

from accounts import mail
from cardroom.models import Seat, Table
from league import notices
from league.models import Fixture
from league.notices import Kind, Words


def move_is_due(seat: Seat, until: datetime) -> None:
    """A league's player gets a notice. At a casual table there is only their account's address."""
    table = seat.table
    fixture = table.match.fixture if table.match else None
    opponent, path = " ".join(table.names[1 - seat.number].split()), table.get_absolute_url()
    deadline = timezone.localtime(until, fixture.league.zone if fixture else None)
    subject = f"Your move against {opponent}"
    text = f"It is your move against {opponent}, until {deadline:%a %d %b, %H:%M %Z}."
    if fixture is None:
        mail.tell(seat.user, subject, text, path)
        return
    player = fixture.players[seat.number]
    # Only the latest is of use, and a game has dozens of moves.
    player.notices.filter(kind=Kind.MOVE, path=path).delete()
    notices.notify(fixture.league, [player], Kind.MOVE, subject, text, path=path, event=fixture.event, expires_at=until)


def lost_on_time(table: Table, fixture: Fixture, seat: int) -> None:
    """Tell both players. The caller holds the league's lock."""
    loser, winner, path = fixture.players[seat], fixture.players[1 - seat], table.get_absolute_url()
    words = {
        loser: Words(
            f"You lost on time against {winner}",
            f"Your time ran out in {fixture.event}. If something went wrong, tell your organiser.",
            path,
        ),
        winner: Words(f"You won on time against {loser}", f"{loser}'s time ran out in {fixture.event}.", path),
    }
    notices.notify_each(fixture.league, words, Kind.TIME_LOSS, event=fixture.event)

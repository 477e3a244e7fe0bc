"""Add, change and remove a league's players, attach them to accounts, and write to them."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from django.conf import settings as site
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction

from accounts.models import User
from core.ratelimit import RateLimit
from core.text import folded, plain, tidy
from league import mail, notices, signups
from league.draw import entries, pairs
from league.models import Event, Fixture, League, Player
from league.names import Person, Reading
from league.validators import lock_event, save_checked

PLAYER_SETTINGS = ("name", "email", "guest", "active", "user")
MAX_PLAYERS = 10_000
MAX_KEPT_APART = 100
MAX_GUESTS_WAITING = 200
MESSAGES = RateLimit("messages to members from your account", 30, 24 * 3600)
MAX_NAME = Player._meta.get_field("name").max_length or 0


def alike(league: League, name: str) -> list[Player]:
    """Find the players of this name, ignoring letter case and accents."""
    return list(league.players.filter(name__plain=plain(tidy(name))))


def named(league: League, name: str) -> Player | None:
    """Find the player of this name, ignoring letter case. If there are two, prefer the exact spelling."""
    same = [player for player in alike(league, name) if folded(player.name) == folded(tidy(name))]
    return max(same, key=lambda player: player.name == tidy(name), default=None)


def known(league: League) -> list[tuple[str, str]]:
    """List the league's players in the form that `NamesField.knows` takes."""
    return list(league.players.order_by("pk").values_list("name", "email"))


@transaction.atomic
def add_player(league: League, name: str, **settings: Any) -> Player:
    league.lock()
    player = Player(league=league)
    _check_name_is_free(player, name)
    _check_room(league, 1)
    _check_account_is_free(player, settings.get("user"))
    save_checked(player, {"name": name, **settings}, PLAYER_SETTINGS)
    return player


@transaction.atomic
def add_players(league: League, names: Iterable[str]) -> list[Player]:
    """Add whichever of these names are new, in any letter case, and return those players."""
    league.lock()
    taken = {folded(name) for name in league.players.order_by().values_list("name", flat=True)}
    new = []
    for name in map(tidy, names):
        if folded(name) not in taken:
            taken.add(folded(name))
            new.append(name)
    _check_room(league, len(new))
    for name in new:
        if not 0 < len(name) <= MAX_NAME:
            save_checked(Player(league=league), {"name": name}, PLAYER_SETTINGS)  # Raises the usual error.
    return Player.objects.bulk_create(Player(league=league, name=name) for name in new)


@transaction.atomic
def add_pasted(league: League, reading: Reading) -> None:
    """Add the new people of a pasted list, and give its addresses to the players who have none."""
    add_players(league, [person.name for person in reading.people])
    give_addresses(league, [person for person in (*reading.people, *reading.repeated) if person.email])


def give_addresses(league: League, addressed: Sequence[Person]) -> list[Player]:
    """Give their addresses to those of these players who have none, and return them. The caller holds the lock."""
    without = {folded(player.name): player for player in league.players.people().filter(email="")} if addressed else {}
    changed = []
    for person in addressed:
        if player := without.pop(folded(person.name), None):
            player.email = _checked_address(person)
            changed.append(player)
    Player.objects.bulk_update(changed, ["email"], batch_size=500)
    return changed


def _checked_address(person: Person) -> str:
    try:
        validate_email(person.email)
    except ValidationError:
        raise ValidationError(
            f"{person.name}'s address, “{person.email}”, is not a valid one. Correct it or take it out."
        ) from None
    return person.email


@transaction.atomic
def send_links(league: League, *, by: User, players: Sequence[Player] | None = None) -> Counter[mail.Outcome]:
    """Mail these players their links, or by default every member."""
    if not site.UPCARD_SENDS_MAIL:
        raise ValidationError("This site sends no mail. Share the links from the sheet of links instead.")
    _check_has_people(league)
    league.lock()
    by.lock()  # Or two of their leagues could both take the last of the daily limit.
    return mail.send_links(league, notices.members(league) if players is None else players, by=by)


@transaction.atomic
def message(league: League, subject: str, text: str, *, by: User) -> Counter[mail.Outcome]:
    """Put an organiser's message on every member's page, and mail it to those who want mail."""
    _check_has_people(league)
    league.lock()
    by.lock()
    if not (everyone := notices.members(league)):
        raise ValidationError(f"{league} has no members yet.")
    MESSAGES.spend(by.pk)
    return notices.send_message(league, everyone, notices.Words(subject, text.replace("\r\n", "\n")), by=by)


@transaction.atomic
def walk_in(event: Event, name: str, *, guest: bool = True) -> Player:
    """Add a new player, and enter them."""
    player = add_player(event.league, name, guest=guest)
    entries.enter(event, player)
    return player


@transaction.atomic
def sign_up_guest(event: Event, name: str) -> Player:
    """Add someone who asks for a place by the event's link, as a guest, and sign them up."""
    lock_event(event)
    if not (event.open_to_guests and event.upcoming):
        raise ValidationError(f"{event} takes no more requests for a place.")
    if event.signups.filter(player__guest=True).count() >= (event.capacity or 0) + MAX_GUESTS_WAITING:
        raise ValidationError(f"{event} has had all the requests that it can take. Ask its organiser.")
    if named(event.league, name):
        raise ValidationError("Someone here has that name. If it is you, use your code. Otherwise, add an initial.")
    player = add_player(event.league, name, guest=True)
    signups.sign_up(event, player)
    return player


@transaction.atomic
def welcome_back(event: Event, player: Player, *, joining: bool = False) -> None:
    """Enter a player whom the league knows. A guest or a former member stays so, unless they are joining."""
    if joining:
        change_player(player, guest=False, active=True)
    entries.enter(event, player)


@transaction.atomic
def change_player(player: Player, **changes: Any) -> None:
    _lock(player)
    _check_is_a_person(player)
    if "name" in changes:
        _check_name_is_free(player, changes["name"])
    _check_account_is_free(player, changes.get("user"))
    leaves = player.active and not changes.get("active", True)
    save_checked(player, changes, PLAYER_SETTINGS)
    pairs.update_for(player)
    if leaves:
        _withdraw_everywhere(player)


@transaction.atomic
def remove_player(player: Player) -> None:
    player.league.lock()
    if Fixture.objects.involving_any(player.sides()).released().exists():
        raise ValidationError(
            f"{player} has been paired in a match, so cannot be deleted. Mark them as having left, "
            "or merge them with another player."
        )
    started = Event.objects.filter(entries__player__in=player.sides(), entries__starting_place__isnull=False)
    if ladder := started.filter(fixtures__ended_on__isnull=False).first():
        raise ValidationError(
            f"{player} is in the starting order of {ladder}, on which its places depend, so cannot be deleted. "
            "Mark them as having left, or take them out of that order first."
        )
    _withdraw_everywhere(player)
    player.delete()


@transaction.atomic
def claim(player: Player, user: User) -> None:
    """Ask the organisers to attach a player's record to an account."""
    _lock(player)
    _check_is_a_person(player)
    if player.league.of_bots:
        raise ValidationError("A bot belongs to whoever uploaded it.")
    if player.user_id:
        raise ValidationError(f"{player} already belongs to an account. If that is wrong, tell the organiser.")
    if player.claimed_by_id not in (None, user.pk):
        raise ValidationError(f"Someone else has already claimed {player}. Tell the organiser.")
    _check_account_is_free(player, user)
    for other in player.league.players.filter(claimed_by=user).exclude(pk=player.pk):
        save_checked(other, {"claimed_by": None}, ["claimed_by"])
    save_checked(player, {"claimed_by": user}, ["claimed_by"])


@transaction.atomic
def answer_claim(player: Player, claimant: User, *, approve: bool) -> None:
    _lock(player)
    if player.claimed_by_id != claimant.pk:
        raise ValidationError(f"{claimant} has no claim to {player} waiting.")
    save_checked(player, {"claimed_by": None}, ["claimed_by"])
    if approve:
        change_player(player, user=claimant)


@transaction.atomic
def keep_apart(player: Player, others: Collection[Player]) -> None:
    """Set whom Swiss draws keep this player from meeting, such as a spouse. Only organisers see the list."""
    player.league.lock()
    check_kept_apart(player, others)
    if Player.objects.filter(pk__in=[each.pk for each in (player, *others)]).count() <= len(set(others)):
        raise ValidationError("One of those players has just been merged or deleted.")
    player.kept_apart_from.set(others)


def check_kept_apart(player: Player, others: Collection[Player]) -> None:
    if player in others or any(other.league_id != player.league_id for other in others):
        raise ValidationError(f"{player} can be kept apart only from other players of {player.league}.")
    if len(others) > MAX_KEPT_APART:
        raise ValidationError(f"A player can be kept apart from at most {MAX_KEPT_APART} others.")


def _check_has_people(league: League) -> None:
    if league.of_bots:
        raise ValidationError("Bots have no links, and get no messages.")


def _check_is_a_person(player: Player) -> None:
    if player.is_pair:
        raise ValidationError(f"{player} are a pair, which follows its two partners. Choose one of them.")


def _lock(player: Player) -> None:
    player.league.lock()
    try:
        player.refresh_from_db()
    except Player.DoesNotExist:
        raise ValidationError(f"{player} has just been merged or deleted.", code="deleted") from None


def _check_name_is_free(player: Player, name: str) -> None:
    namesake = named(player.league, name)
    if namesake and namesake.pk != player.pk:
        raise ValidationError(
            f"{player.league} already has a player called {namesake}. Add an initial to tell them apart.",
            code="name_taken",
        )


def _check_account_is_free(player: Player, user: User | None) -> None:
    if user is None or player.league.of_bots:
        return
    if other := player.league.players.filter(user=user).exclude(pk=player.pk).first():
        raise ValidationError(f"The account {user} already belongs to {other}. An organiser can merge the two.")


def _check_room(league: League, newcomers: int) -> None:
    if league.players.people().count() + newcomers > MAX_PLAYERS:
        raise ValidationError(f"A league holds at most {MAX_PLAYERS:,} players.")


def _withdraw_everywhere(player: Player) -> None:
    signups.remove_everywhere(player)
    for event in Event.objects.unfinished().filter(entries__player=player):
        entries.withdraw(event, player)

"""The write functions of one match. Each checks its facts, stores them and recomputes the summaries.

The caller holds the transaction and the lock: for a match in a league that is `league.results.writes`.
"""

from collections.abc import Mapping, Sequence

from django.core.exceptions import ValidationError
from django.db.models import Count, F, Max
from django.utils import timezone

from games import summaries
from games.history import Recorder, remove, store
from games.lengths import Length
from games.models import Game, Hand, Match
from upcard_kit.gin.game import MAX_CANCELLED_IN_A_ROW, MAX_HANDS
from upcard_kit.gin.game import Game as GameInPlay
from upcard_kit.gin.notation import NotationError, read_facts
from upcard_kit.gin.packing import pack
from upcard_kit.gin.rules import Rules
from upcard_kit.gin.scoring import HandFacts, ImpossibleHand, score_hand

MAX_HANDS_IN_GAME = 1000
MAX_TOTAL = 100_000
_PARKED = 10_000  # Added to the numbers of hands while they are moved, because no two may share a number.
REFEREED = "This match is the referee's record, so its scores are not entered or corrected by hand."


def new_match(rules: Rules, length: Length, *, refereed: bool = False) -> Match:
    """Build a match without saving it, so that callers can store many at once."""
    terms = {"length_kind": length.kind, "length_count": length.count, "partnership": length.partners}
    return Match(rule_settings=rules.to_dict(), refereed=refereed, **terms)


def begin(match: Match) -> None:
    """Date the match. A dated match keeps its rules when the league's change."""
    if match.played_on is None:
        match.played_on = timezone.localdate()
        Match.objects.filter(pk=match.pk).update(played_on=match.played_on)


def facts_from(values: Mapping[str, object]) -> HandFacts:
    """Read a hand's facts from a form's or serializer's cleaned values. `check_hand` says if the rules allow it."""
    try:
        return read_facts({name: values.get(name) for name in (*HandFacts._fields, "cancelled")})
    except NotationError as cause:
        raise ValidationError(str(cause)) from None


def check_reported(match: Match) -> None:
    """Refuse scores for a refereed match: only the referee supplies them. It can still be stopped or voided."""
    if match.refereed:
        raise ValidationError(REFEREED, code="refereed")


def check_hand(facts: HandFacts, rules: Rules) -> None:
    try:
        score_hand(facts, rules)
    except ImpossibleHand as cause:
        raise ValidationError(str(cause), code="impossible_hand") from cause


def check_takes_hands(match: Match, game: int, table: int) -> None:
    if table and not match.partnership:
        raise ValidationError("Only a match with partners has a second table.", code="no_such_table")
    if match.length.hollywood and game > 1:
        raise ValidationError(
            "This Hollywood match has been given final scores, so it takes no hands. "
            "The organiser can give the rest, or go by its hands again.",
            code="closed",
        )


def check_room(hands: int) -> None:
    if hands > MAX_HANDS_IN_GAME:
        raise ValidationError(f"A game holds at most {MAX_HANDS_IN_GAME:,} hands.", code="too_many_hands")


def check_totals(totals: tuple[int, int]) -> None:
    if not all(0 <= total <= MAX_TOTAL for total in totals):
        raise ValidationError(f"A final score is between 0 and {MAX_TOTAL:,}.", code="impossible_total")


def next_game(match: Match) -> Game:
    """Return the game in play, unsaved if nothing has been recorded in it."""
    if match.over:
        raise ValidationError(
            "This match has ended, so nothing can be added. If a score is wrong, correct it first.",
            code="match_over",
        )
    games = {game.number: game for game in Game.objects.filter(match=match)}
    number = next(n for n in range(1, len(games) + 2) if n not in games or not games[n].over)
    return games.get(number) or Game(match=match, number=number)


def add_hand(match: Match, facts: HandFacts, by: Recorder, table: int = 0) -> Hand:
    return insert_hand(match, next_game(match), None, facts, by, table)


def insert_hand(match: Match, game: Game, number: int | None, facts: HandFacts, by: Recorder, table: int = 0) -> Hand:
    """Put a hand at `number` and move later ones down, or at the end if no number is given."""
    check_reported(match)
    check_takes_hands(match, game.number, table)
    check_hand(facts, match.rules)
    if game.pk is None:
        store(game, by)
    hands = game.hands.filter(table=table)
    end = (hands.aggregate(last=Max("number"))["last"] or 0) + 1
    check_room(end)
    number = end if number is None else min(max(number, 1), end)
    # One row at a time, because both databases check uniqueness row by row.
    for later in hands.filter(number__gte=number).order_by("-number").only("number"):
        Hand.objects.filter(pk=later.pk).update(number=later.number + 1)
    hand = store(Hand(game=game, number=number, table=table, **Hand.fields_for(facts)), by)
    _refresh_summaries(match, game)
    return hand


def change_hand(match: Match, hand: Hand, facts: HandFacts, by: Recorder) -> Hand:
    check_reported(match)
    check_hand(facts, match.rules)
    if not hand.history.exists():  # It came in bulk. What it was must not be lost.
        Hand.history.bulk_history_create([hand], default_change_reason="As it was first stored")
    for name, value in Hand.fields_for(facts).items():
        setattr(hand, name, value)
    hand.moves = None  # They would no longer replay to this score.
    store(hand, by)
    _refresh_summaries(match, hand.game)
    _void_if_stopped_unscored(match, by)
    return hand


def delete_hand(match: Match, hand: Hand, by: Recorder) -> None:
    check_reported(match)
    game = hand.game
    remove(hand, by)
    for later in game.hands.filter(table=hand.table, number__gt=hand.number).order_by("number").only("number"):
        Hand.objects.filter(pk=later.pk).update(number=later.number - 1)
    _refresh_summaries(match, game)
    _void_if_stopped_unscored(match, by)


def arrange(
    match: Match, hands: Sequence[Hand], by: Recorder, corrected: Mapping[Hand, HandFacts] | None = None
) -> None:
    """Place `hands`, stored or not, at the end of the match in that order, and move them between games as needed.

    Hands that fall after the end of the match are kept without counting. With partners they are all from one table, and
    the other table's hands are left alone.
    """
    check_reported(match)
    stored = [hand for hand in hands if hand.pk]
    games = {game.number: game for game in match.games.all()}
    if stored:
        first = min(hand.game.number for hand in stored)
        _check_hands_alone_decide(match, first)
    else:
        first = next_game(match).number
    table = hands[0].table
    check_takes_hands(match, first, table)
    for hand, facts in (corrected or {}).items():
        change_hand(match, hand, facts, by)
    Hand.objects.filter(pk__in=[hand.pk for hand in stored]).update(number=F("number") + _PARKED)

    waiting, number = [(hand, hand.facts) for hand in hands], first
    for hand, facts in waiting:
        if not hand.pk:
            check_hand(facts, match.rules)
    while waiting or number in games:
        game = games.get(number) or store(Game(match=match, number=number), by)
        played = [hand.facts for hand in game.hands.filter(table=table, number__lt=_PARKED)]
        if number >= match.length.most_games or match.length.in_columns(number, game):
            room = len(waiting)
        elif game.ending:
            room = 0
        else:  # The scorer gives no line to a hand after the game's end.
            lines = summaries.score(match, game, [*played, *(facts for _, facts in waiting)]).lines
            room = max(len(lines) - len(played), 0)
        for place, (hand, _) in enumerate(waiting[:room], start=len(played) + 1):
            _put(hand, game, place, by)
        del waiting[:room]
        summaries.refresh_game(match, game)
        number += 1
    begin(match)
    summaries.refresh_match(match)


def set_first_dealer(game: Game, seat: int | None, by: Recorder) -> None:
    check_reported(game.match)
    game.first_dealer = seat
    store(game, by)


def set_totals(
    match: Match, game: Game, totals: tuple[int, int], by: Recorder, winner: int | None, *, at_table: bool = False
) -> None:
    """Store a game's final scores. Any hands in it are kept, but no longer count.

    Of a match `at_table`, only a game that was not played out there can be given them.
    """
    if not at_table or _played_out(game):
        check_reported(match)
    elif match.games.filter(number__lt=game.number, over=True).count() < game.number - 1:
        raise ValidationError("Give the final scores of the earlier games first.", code="out_of_order")
    check_totals(totals)
    _set_ending(game, Game.Ending.TOTALS)
    game.total_0, game.total_1 = totals
    game.stated_winner = winner
    _refresh_summaries(match, store(game, by))


def set_all_totals(match: Match, totals: Sequence[tuple[int, int]], by: Recorder, *, at_table: bool = False) -> None:
    """State the final scores of the first games, such as the three of a Hollywood card."""
    games = {game.number: game for game in Game.objects.filter(match=match)}
    for number, stated in enumerate(totals, start=1):
        game = games.get(number) or Game(match=match, number=number)
        if (game.total_0, game.total_1) != stated:
            set_totals(match, game, stated, by, None, at_table=at_table)


def stop_game(match: Match, by: Recorder) -> None:
    """End the game in play as it stands. The match goes on if it has more games."""
    _stop(match, next_game(match), by)
    _void_if_stopped_unscored(match, by)


def stop_match(match: Match, by: Recorder) -> None:
    """End the match as it stands, with the game in play if that has begun. If no hand has scored, it is void."""
    game = next_game(match)
    if not (game.hand_count or match.game_count):
        raise ValidationError(
            "Nothing has been scored in this match. Enter the scores so far, or void it.", code="not_begun"
        )
    if not match.scored:
        void_match(match, by)
    elif game.hand_count:
        _stop(match, game, by)
    if not match.over:
        drop_remaining_games(match, by)


def drop_remaining_games(match: Match, by: Recorder) -> None:
    """End the match between two games. Those that have been played decide it."""
    _set_match_ending(match, Match.Ending.TIME, by)


def forfeit_match(match: Match, seat: int, by: Recorder) -> None:
    """The player in `seat` forfeits the game in play and every one after it."""
    first = next_game(match).number
    games = {game.number: game for game in Game.objects.filter(match=match)}
    for number in range(first, match.length.most_games + 1):
        game = games.setdefault(number, Game(match=match, number=number))
        if not game.over:
            _set_ending(game, Game.Ending.FORFEIT, seat)
            summaries.refresh_game(match, store(game, by))
        if match.length.decided_after(games):
            break
    begin(match)
    summaries.refresh_match(match)


def void_match(match: Match, by: Recorder) -> None:
    _set_match_ending(match, Match.Ending.VOID, by)


def resume_game(match: Match, game: Game, by: Recorder) -> None:
    """Take back a game's stated totals, forfeit or stop, so that its hands decide it again."""
    if _dealt_by_referee(match, game):
        check_reported(match)
    _clear_ending(match, game, by)
    _void_if_stopped_unscored(match, by)


def _clear_ending(match: Match, game: Game, by: Recorder) -> None:
    _set_ending(game, "")
    if match.length.in_columns(game.number, game):  # Its hands score the later games too.
        for later in Game.objects.filter(match=match, number__gt=game.number):
            remove(later, by)
    _refresh_summaries(match, store(game, by))


def resume_match(match: Match, by: Recorder) -> None:
    """Take back whatever ended the match early: first a voiding, else its stop or forfeit."""
    if not match.void:
        for game in Game.objects.filter(match=match).order_by("-number"):
            if game.ending not in (Game.Ending.TIME, Game.Ending.FORFEIT) or _dealt_by_referee(match, game):
                break
            _clear_ending(match, game, by)
    _set_match_ending(match, "", by)


def resume_at_table(match: Match, by: Recorder) -> None:
    """Take back a voiding, or else every ending that the cards did not bring about, even a resignation."""
    if not match.void:
        for game in Game.objects.filter(match=match).exclude(ending="").order_by("-number"):
            if not _played_out(game):
                _clear_ending(match, game, by)
                if not game.hands.exists():
                    remove(game, by)
    _set_match_ending(match, "", by)


def reopen_match(match: Match, by: Recorder) -> None:
    """Take back the voiding or the stop of the match itself, and leave its games as they are."""
    _set_match_ending(match, "", by)


def take_over(match: Match) -> None:
    """Make the match a refereed one: Upcard deals its cards from here on, and no pad can write to it."""
    match.refereed = True
    Match.objects.filter(pk=match.pk).update(refereed=True)
    Game.objects.filter(match=match).delete()  # All that a pad can have said so far is who deals.
    begin(match)


def add_refereed_hand(match: Match, played: GameInPlay) -> None:
    """Store the hand that has just ended at a card table."""
    facts = {"first_dealer": played.first_dealer, "ending": Game.Ending.TIME if played.stopped else ""}
    if not Game.objects.filter(match=match, number=played.number).update(**facts):
        Game.objects.bulk_create([Game(match=match, number=played.number, **facts)])
    game = Game.objects.get(match=match, number=played.number)
    hand = Hand(game=game, number=len(played.hands), moves=pack(played.hand), **Hand.fields_for(played.hand.facts))
    Hand.objects.bulk_create([hand])
    summaries.refresh_game(match, game)
    summaries.refresh_match(match)


def _check_hands_alone_decide(match: Match, first: int) -> None:
    """Refuse to move hands if an organiser has ended or corrected one of the games from `first` on."""
    games = match.games.filter(number__gte=first).order_by("number")
    held = list(games.annotate(held=Count("hands")).values_list("held", flat=True))
    for index, game in enumerate(games):
        followed = any(held[index + 1 :])
        if game.ending or (followed and (not game.over or game.hand_count != held[index])):
            raise ValidationError(
                f"The organiser has settled game {game.number}, so only they can change its hands.", code="closed"
            )


def _put(hand: Hand, game: Game, number: int, by: Recorder) -> None:
    check_room(number)
    hand.game, hand.number = game, number
    if hand.pk:
        Hand.objects.filter(pk=hand.pk).update(game=game, number=number)
    else:
        store(hand, by)


def _dealt_by_referee(match: Match, game: Game) -> bool:
    """False for a game that an organiser's forfeit added to a refereed match."""
    return match.refereed and game.first_dealer is not None


def _played_out(game: Game) -> bool:
    """Whether its hands ended it. The rules stop a game themselves if it goes on for too long."""
    if game.ending != Game.Ending.TIME:
        return game.over and not game.ending
    cancelled = game.hands.filter(number__gt=game.hand_count - MAX_CANCELLED_IN_A_ROW, knocker=None)
    return game.hand_count == MAX_HANDS or cancelled.count() == MAX_CANCELLED_IN_A_ROW


def _set_ending(game: Game, ending: str, forfeited_by: int | None = None) -> None:
    game.ending, game.forfeited_by = ending, forfeited_by
    game.total_0 = game.total_1 = game.stated_winner = None


def _stop(match: Match, game: Game, by: Recorder) -> None:
    _set_ending(game, Game.Ending.TIME)
    _refresh_summaries(match, store(game, by))


def _void_if_stopped_unscored(match: Match, by: Recorder) -> None:
    """Void a stopped match that a change has left with no score. The stop goes, so that resuming opens the match."""
    if match.scored or not match.over:
        return
    stopped = [game for game in match.games.filter(ending=Game.Ending.TIME) if not _dealt_by_referee(match, game)]
    if stopped or match.ending == Match.Ending.TIME:
        for game in stopped:
            _clear_ending(match, game, by)
        void_match(match, by)


def _set_match_ending(match: Match, ending: str, by: Recorder) -> None:
    if match.ending != ending:
        match.ending = ending
        store(match, by)
    summaries.refresh_match(match)


def _refresh_summaries(match: Match, game: Game) -> None:
    begin(match)
    summaries.refresh_game(match, game)
    summaries.refresh_match(match)

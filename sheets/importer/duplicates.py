"""Which of a sheet's matches the league has already. One score can happen twice, so the whole sheet is weighed."""

import datetime
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import partial

from games.lengths import Length
from sheets.importer.fingerprints import fingerprint, fingerprints_on
from sheets.importer.ledger import Ledger, Stored, pair_of, score_of
from sheets.reader.assembly import Assembler, swapped
from sheets.reader.options import Options
from sheets.reader.records import Ending, SheetMatch
from sheets.reader.setup import HOLLYWOOD, Play
from sheets.reader.values import folded
from upcard_kit.gin.scoring import HandFacts

_TELLING_HANDS = 3  # So many hands in a row do not repeat by chance.
_MOST_DATES_TRIED = 20


class Mark(StrEnum):
    NEW = "new"
    KNOWN = "known"
    CHANGED = "changed"
    UNSURE = "unsure"


@dataclass(slots=True)
class Verdict:
    match: SheetMatch
    mark: Mark = Mark.NEW
    stored: Stored | None = None  # The fixture that it is, or is like.
    why: str = ""
    asks: str = ""  # The option that would settle it.
    redate: bool = False
    further_hands: list[HandFacts] = field(default_factory=list)  # By the fixture's seats.


def length_of(match: SheetMatch) -> Length:
    play = match.first.play
    return Length(play.kind, play.count, play.partners) if play.kind else Length(count=len(match.games) or 1)


def recognise(ledger: Ledger, matches: Sequence[SheetMatch], options: Options, name: str) -> list[Verdict]:
    """A verdict on each match, from the surest signs to the weakest. `name` is the file's."""
    verdicts = [Verdict(part) for match in matches for part in _as_first_imported(ledger, match)]
    for key_of in (_stated_fingerprint, _dated_score) if ledger.free else ():
        for verdict in _open(verdicts):
            _know(verdict, ledger.take(key_of(verdict.match)))
    _carry_on(ledger, verdicts)
    for verdict in _open(verdicts):
        if verdict.match.first.names_event:
            _know_by_seat(ledger, verdict)
    _weigh_repeats(ledger, verdicts, options.repeats)
    if options.changed != "add":
        _find_changes(ledger, verdicts, options.changed, name)
    homes = [
        (verdict.match, verdict.stored.event) for verdict in verdicts if verdict.stored and verdict.mark != Mark.NEW
    ]
    new = list(_open(verdicts))
    for verdict, placed in zip(new, ledger.places.assign([each.match for each in new], homes), strict=True):
        verdict.match = placed
        _know_by_seat(ledger, verdict)
    return verdicts


def _open(verdicts: Sequence[Verdict]) -> Iterator[Verdict]:
    return (verdict for verdict in verdicts if verdict.mark is Mark.NEW)


def _know(verdict: Verdict, stored: Stored | None) -> None:
    if stored:
        verdict.mark, verdict.stored = Mark.KNOWN, stored


def _as_first_imported(ledger: Ledger, match: SheetMatch) -> list[SheetMatch]:
    """The match's games apart, if the league has them so: the first release read neither loose rounds nor Hollywood."""
    if match.first.play.kind == HOLLYWOOD and len(match.games) == 1 and ledger.free:
        line, hands = replace(match.first, play=Play(match.first.play.rules)), match.games[0].hands
        apart = Assembler().matches(
            [replace(line, row=line.row + n, facts=hand, game="", hand=None) for n, hand in enumerate(hands)]
        )
    else:
        apart = [] if match.first.names_event else [SheetMatch(game.first, [game]) for game in match.games]
    return apart if len(apart) > 1 and any(ledger.find(fingerprint(part)) for part in apart) else [match]


def _stated_fingerprint(match: SheetMatch) -> str | None:
    """With neither a date nor a round of a named event, it could as well be another night's."""
    line = match.first
    return fingerprint(match) if line.date or (line.names_event and (line.place.round or not match.games)) else None


def _dated_score(match: SheetMatch) -> Hashable:
    return (match.first.date, score_of(match)) if match.first.date and match.games else None


def _weigh_repeats(ledger: Ledger, verdicts: Sequence[Verdict], answer: str) -> None:
    """Settle the matches that the league has with the same players and score, but not on a day that the sheet gives."""
    played = [verdict for verdict in verdicts if verdict.match.games]
    certain = Counter(ledger.import_of.get(verdict.stored.id) for verdict in played if verdict.stored)
    alike = list(_pair_with_repeats(ledger, list(_open(played))))
    counts = Counter(ledger.import_of.get(stored.id) for _, stored, _ in alike)
    for verdict, stored, same_hands in alike:
        line, source = verdict.match.first, ledger.import_of.get(stored.id)
        found, size = counts[source] + certain[source], ledger.sizes[source]
        scoreless = all(game.scoreless for game in verdict.match.games)
        # Results with no scores repeat by chance half the time, so they must nearly all agree.
        most = 5 * found >= 4 * size if scoreless else 2 * found > size or found == len(played)
        if line.date:
            half = 2 * found == size and not scoreless
            is_copy, may_be = False, bool(source and (certain[source] or most or half or same_hands))
        else:
            elsewhere = line.place.event and not ledger.places.is_in(line.place, stored.event)
            whole = most and (found > 1 or (size == 1 and verdict is played[0]))
            is_copy = bool(same_hands or (source and whole and not elsewhere))
            may_be = bool(source) or not scoreless
        verdict.stored, verdict.why = stored, f"like {stored}"
        if is_copy or (may_be and answer in ("known", "redate")):
            verdict.redate = answer == "redate" and bool(line.date)
            verdict.mark = Mark.CHANGED if line.date else Mark.KNOWN
            verdict.why = f"{'redates' if verdict.redate else 'taken for'} {stored}"
        elif may_be and not answer:
            verdict.mark, verdict.asks = Mark.UNSURE, "repeats"
        else:
            ledger.give_back(stored)


def _pair_with_repeats(ledger: Ledger, verdicts: list[Verdict]) -> Iterator[tuple[Verdict, Stored, bool]]:
    """Each match that has a like fixture, with that fixture and whether their hands are tellingly the same."""
    if not ledger.free:
        return
    scores = {score_of(verdict.match) for verdict in verdicts}
    shared = Counter(ledger.import_of.get(pk) for pk, stored in ledger.free.items() if stored.score in scores)

    def likeliest(stored: Stored) -> tuple[float, int]:
        source = ledger.import_of.get(stored.id)
        return (-shared[source] / ledger.sizes[source], -shared[source]) if source else (1, 0)

    dates: defaultdict[Hashable, dict[datetime.date | None, None]] = defaultdict(dict)
    for stored in sorted((each for each in ledger.free.values() if each.away and each.date), key=likeliest):
        ledger.file(stored.score, stored.id)
        if stored.id in ledger.import_of and len(dates[stored.pair]) < _MOST_DATES_TRIED:
            dates[stored.pair][stored.date] = None
    for verdict in verdicts:
        match = verdict.match
        fits = partial(_could_sit, ledger, match)
        by_score = ledger.find(score_of(match), fits)
        # A correction or a change of rules alters the score, but not what the sheet once said.
        tried = [None, *([by_score.date] if by_score else dates.get(pair_of(match.first.players), ()))]
        said = [each for key in fingerprints_on(match, tried) if (each := ledger.find(key, fits))]
        telling = sum(len(game.hands) for game in match.games) >= _TELLING_HANDS
        if best := next(iter(said), by_score) if telling else by_score or next(iter(said), None):
            yield verdict, ledger.free.pop(best.id), telling and best in said


def _could_sit(ledger: Ledger, match: SheetMatch, stored: Stored) -> bool:
    place = match.first.place
    if not (place.round and stored.round):
        return True
    event = ledger.places.event(place) if place.event else None
    return place.round == stored.round and (event is None or event.pk == stored.event)


def _carry_on(ledger: Ledger, verdicts: Sequence[Verdict]) -> None:
    """Find the imported games whose first hands, and no others, the league holds."""
    for pk, had in ledger.unfinished.items():
        if stored := ledger.free.get(pk):
            ledger.file((folded(stored.home), folded(stored.away or ""), had[0]), pk)
    for verdict in _open(verdicts) if ledger.unfinished else ():
        games = verdict.match.games
        if len(games) != 1 or (game := games[0]).ending or not game.hands:
            continue
        names = [folded(name) for name in game.first.players]
        for seated, hands in ((names, game.hands), (names[::-1], list(map(swapped, game.hands)))):
            if stored := ledger.take((*seated, hands[0]), partial(_leads_to, ledger, game.first.date, hands)):
                verdict.mark, verdict.stored, verdict.why = Mark.CHANGED, stored, f"carries on {stored}"
                verdict.further_hands = hands[len(ledger.unfinished[stored.id]) :]
                break


def _leads_to(ledger: Ledger, date: datetime.date | None, hands: list[HandFacts], stored: Stored) -> bool:
    had = ledger.unfinished[stored.id]
    return date in (None, stored.date) and len(hands) > len(had) and hands[: len(had)] == had


def _find_changes(ledger: Ledger, verdicts: Sequence[Verdict], answer: str, name: str) -> None:
    """Find games of the same players and day that an earlier copy of the sheet had, and this one lacks."""
    copies = {ledger.import_of.get(each.stored.id) for each in verdicts if each.stored and each.mark is not Mark.NEW}
    for pk, stored in ledger.free.items():
        if source := ledger.import_of.get(pk):
            if source in copies or ledger.import_names[source] == name:
                ledger.file(("earlier", stored.pair, stored.date), pk)
            if source in copies:
                ledger.file(("earlier", stored.pair, None), pk)
    for verdict in _open(verdicts):
        match = verdict.match
        key = ("earlier", pair_of(match.first.players), match.first.date)
        if match.games and (earlier := ledger.take(key, partial(_was_played_there, ledger, match))):
            verdict.mark, verdict.stored, verdict.asks = Mark.CHANGED, earlier, "" if answer else "changed"
            verdict.why = f"{'left out, as it ' * bool(answer)}was {earlier}"


def _was_played_there(ledger: Ledger, match: SheetMatch, stored: Stored) -> bool:
    return bool(stored.date) and stored.score != score_of(match) and _could_sit(ledger, match, stored)


def _know_by_seat(ledger: Ledger, verdict: Verdict) -> None:
    """For an entry, a bye, or a match of an exported sheet that has no result to be known by."""
    match, line = verdict.match, verdict.match.first
    if not (event := ledger.places.event(line.place)):
        return
    if line.ending is Ending.ENTERED:
        if (event.pk, folded(line.players[0])) in ledger.entered:
            verdict.mark = Mark.KNOWN
    elif not match.games or (line.play.kind and (match.void or not _is_decided(match))):
        round = line.place.round if event.has_rounds else None
        _know(verdict, ledger.take((event.pk, round, pair_of(line.players))))


def _is_decided(match: SheetMatch) -> bool:
    return bool(length_of(match).decided_after(dict(enumerate(match.games, start=1))))

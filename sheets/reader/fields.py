"""What a column can hold, and the headings that people give it."""

import re
from enum import StrEnum

from sheets.reader.values import keyword


class Field(StrEnum):
    DATE = "date"
    GAME = "game"
    HAND = "hand"
    KNOCKER = "knocker"
    DEFENDER = "defender"
    KNOCKER_DEADWOOD = "knocker_deadwood"
    DEFENDER_DEADWOOD = "defender_deadwood"
    RESULT = "result"
    BIG_GIN = "big_gin"
    UPCARD = "upcard"
    DEALER = "dealer"
    WINNER = "winner"
    LOSER = "loser"
    POINTS = "points"
    PLAYER_1 = "player_1"
    PLAYER_2 = "player_2"
    SCORE_1 = "score_1"
    SCORE_2 = "score_2"
    WINNER_SCORE = "winner_score"
    LOSER_SCORE = "loser_score"
    PAD_PLAYER = "pad_player"  # Headed by a player's name and filled with their points.
    NAME = "name"
    FIRST_NAME = "first_name"
    LAST_NAME = "last_name"
    EMAIL = "email"
    SEASON = "season"
    EVENT = "event"
    WEEK = "week"  # Each is an event.
    ROUND = "round"
    MATCH = "match"
    ENDING = "ending"
    STATE = "state"  # Whether the game has been played.
    SETUP = "setup"
    IGNORE = "ignore"

    @property
    def label(self) -> str:
        return _LABELS.get(self, self.value.replace("_", " "))


_LABELS = {
    Field.EMAIL: "email address",
    Field.PAD_PLAYER: "points on a pad",
    Field.SETUP: "Upcard setup",
}
NAMING_FIELDS = (Field.PLAYER_1, Field.PLAYER_2, Field.KNOCKER, Field.DEFENDER, Field.WINNER, Field.LOSER)
FIELD_GROUPS = {
    "Players": (Field.PLAYER_1, Field.PLAYER_2, Field.WINNER, Field.LOSER),
    "A game": (Field.SCORE_1, Field.SCORE_2, Field.WINNER_SCORE, Field.LOSER_SCORE, Field.RESULT, Field.STATE),
    "A hand": (
        *(Field.POINTS, Field.PAD_PLAYER, Field.KNOCKER, Field.DEFENDER, Field.KNOCKER_DEADWOOD),
        *(Field.DEFENDER_DEADWOOD, Field.BIG_GIN, Field.UPCARD, Field.DEALER),
    ),
    "When": (Field.DATE, Field.SEASON, Field.EVENT, Field.WEEK, Field.ROUND, Field.MATCH, Field.GAME, Field.HAND),
    "A roster": (Field.NAME, Field.FIRST_NAME, Field.LAST_NAME, Field.EMAIL),
    "Upcard's exports": (Field.ENDING, Field.SETUP),
}

_NO = "(no|nr|num|number|id)?"
_ASKING = "(please)?(what(is)?|enter|type|write|give|tellus)?(your|the)?"  # As a form puts it.
_SCORE = "(final|total|game)?(scores?|points?|pts|total)"
_DEADWOOD = "(deadwood|dw|count|left|unmatched)(count|points|pts|afterlayoffs?)?"
_DEFENDER = "(defender|def|d|opponent|opp|other|nonknocker)"
_FIRST = "((player|name|team|p)(1|a|one)|home|homeplayer|firstplayer|white|spieler1|joueur1|jugador1)"
_SECOND = "((player|name|team|p)(2|b|two)|away|awayplayer|secondplayer|black|spieler2|joueur2|jugador2)"

# Each pattern matches a whole heading, after `keyword` has taken out its case, spaces and punctuation.
_HEADINGS = {
    Field.DATE: "(game|match)?date(played|time)?|day|played(on)?|when|night|timestamp|datum|fecha|dato|data",
    Field.GAME: f"(game|spiel|partie|partida){_NO}",
    Field.HAND: f"(hand|deal){_NO}|no|nr",
    Field.KNOCKER: "knocker(name)?|knockedby|whoknocked|knocked|knockingplayer",
    Field.DEFENDER: "defender(name)?|nonknocker|defendingplayer",
    Field.KNOCKER_DEADWOOD: f"(knocker|knock|k)s?{_DEADWOOD}|{_DEADWOOD}(of)?knocker|knocked(with|on)",
    Field.DEFENDER_DEADWOOD: f"{_DEFENDER}s?{_DEADWOOD}|{_DEADWOOD}(of)?{_DEFENDER}",
    Field.RESULT: "(hand)?(result|outcome|type)|how|wintype|ergebnis|wl[dt]?|w[dt]l|w[io]n(or)?los[set]",
    Field.BIG_GIN: "biggin",
    Field.UPCARD: "(first)?upcard|knockcard",
    Field.DEALER: "dealer|dealtby",
    Field.WINNER: "(hand|game)?winner(name)?|wonby|whowon|won|scorer|scoredby|gewinner|sieger|gagnant",
    Field.LOSER: "loser(name)?|looser|lostby|wholost|lost|verlierer|perdant",
    Field.POINTS: "(hand|final)?(points?|pts|score)(won|scored|awarded)?|punkte|puntos",
    Field.PLAYER_1: f"{_FIRST}(name)?",
    Field.PLAYER_2: f"{_SECOND}(name)?|opponent(name)?|opp|versus|vs|against|gegner",
    Field.SCORE_1: f"({_FIRST}|1|a|player|my|own)s?{_SCORE}|{_SCORE}(1|a|{_FIRST}|for)|s1|for|punkte1",
    Field.SCORE_2: (
        f"({_SECOND}|2|b|opponent|opp|their)s?{_SCORE}|{_SCORE}(2|b|{_SECOND}|against|opp|opponent)|s2|punkte2"
    ),
    Field.WINNER_SCORE: f"(winners?|winning|w){_SCORE}|{_SCORE}winner",
    Field.LOSER_SCORE: f"(losers?|losing|l){_SCORE}|{_SCORE}loser",
    Field.NAME: (
        f"{_ASKING}(full|player|member|student|firstandlast)?names?|players?|members?|entrants?|participants?"
        "|students?|roster"
    ),
    Field.FIRST_NAME: f"{_ASKING}(first|given|fore)name",
    Field.LAST_NAME: f"{_ASKING}(last|family|sur)name",
    Field.SEASON: "season",
    Field.EVENT: "(event|tournament)(name)?",
    Field.WEEK: f"((game|match|league)?week|wk|matchday|woche|spieltag|semaine|semana){_NO}",
    Field.ROUND: f"(round|rd|rnd){_NO}",
    Field.MATCH: f"match{_NO}",
    Field.ENDING: "ending",
    Field.STATE: "(game|match)?(state|status)",
    Field.SETUP: "upcardsetup",
    Field.IGNORE: (
        "notes?|comments?|remarks?|table|e?mail(address)?|phone|venue|location|time|id|.*(total|running|cumulative).*"
    ),
}
_PATTERNS = {field: re.compile(pattern) for field, pattern in _HEADINGS.items()}
_MEASURES = re.compile(
    "ratings?|elo|rank|seed|change|diff(erence)?|margin|spread|length|duration|minutes|age|year|handicap|wins|losses"
    "|games|hands|turns|rounds?|stage|bracket|board"
)
_THIRD_PLAYER = re.compile(f"(player|name|team|p|{_SCORE})([3-9]|c|three)({_SCORE}|name)?|thirdplayer")


def recognise(heading: str) -> Field | None:
    if heading == "#":
        return Field.HAND
    for word in (keyword(heading), keyword(re.sub(r"[(\[].*", "", heading))):  # "Date (dd/mm)" is a date.
        for field, pattern in _PATTERNS.items():
            if pattern.fullmatch(word):
                return field
    return None


def names_an_opponent(heading: str) -> bool:
    """Whether a heading shows that each row is written from one player's side."""
    return keyword(heading).startswith(("opp", "vs", "versus", "against", "gegner"))


def asks_a_name(heading: str) -> bool:
    """Whether a form's question, in words of its own, may ask for the name of whoever answers."""
    words = _words(heading)
    others = {"team", "user", "contact", "school", "club", "bot", "file"}
    return bool(words & {"name", "nom", "nombre", "naam"}) and not (words & others or names_someone_else(heading))


def names_someone_else(heading: str) -> bool:
    return bool(_words(heading) & {"partner", "parent", "guardian", "guest", "emergency"})


def names_a_measure(heading: str) -> bool:
    """Whether a heading over numbers is something like a rating or a round, and so not a player on a pad."""
    return any(map(_MEASURES.fullmatch, _words(heading)))


def _words(heading: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", heading).lower()))


def names_third_player(heading: str) -> bool:
    return bool(_THIRD_PLAYER.fullmatch(keyword(heading)))

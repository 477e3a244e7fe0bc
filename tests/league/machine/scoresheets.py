"""A match's result from its hands, as docs/rules.md tells it. It shares no code with the scorer.

It knows the settings that the machine varies: the target, and the bonuses for gin, an undercut, a game and a box.
"""

from typing import NamedTuple


class Result(NamedTuple):
    winner: int | None
    points: tuple[int, int]


def result(match, games):
    """None while the match is in play, and if it is void. `games` have their hands in `played`."""
    if match.ending == "void":
        return None
    results, over = LENGTHS[match.length_kind](match, {game.number: game for game in games})
    if not (over or match.ending):
        return None
    won = [sum(each.winner == seat for each in results) for seat in (0, 1)]
    points = tuple(sum(each.points[seat] for each in results) for seat in (0, 1))
    return Result(leader(list(zip(won, points, strict=True))), points)


def leader(scores):
    return None if scores[0] == scores[1] else int(scores[1] > scores[0])


def won_hands(hands, rules):
    """Who won each hand that was not cancelled, and how much."""
    for hand in hands:
        if hand.knocker is None:
            if hand.winner is not None:
                yield hand.winner, hand.points
        elif hand.knocker_deadwood == 0:
            yield hand.knocker, rules["gin_bonus"] + hand.defender_deadwood
        elif hand.defender_deadwood <= hand.knocker_deadwood:
            yield 1 - hand.knocker, rules["undercut_bonus"] + hand.knocker_deadwood - hand.defender_deadwood
        else:
            yield hand.knocker, hand.defender_deadwood - hand.knocker_deadwood


def netted(game, rules):
    """With partners: who was ahead in each deal that both tables have finished, and by how much."""
    tables = ([hand for hand in game.played if hand.table == table] for table in (0, 1))
    for deal in zip(*tables, strict=False):
        if lead := sum(-scored if seat else scored for seat, scored in won_hands(deal, rules)):
            yield int(lead < 0), abs(lead)


def add_up(hands, rules, ending="", forfeited_by=None, hand_limit=None):
    """One game's result, and whether it is over."""
    if forfeited_by is not None:
        return Result(1 - forfeited_by, (rules["target"] * forfeited_by, rules["target"] * (1 - forfeited_by))), True
    points, boxes = [0, 0], [0, 0]
    for seat, scored in hands:
        points[seat] += scored
        boxes[seat] += 1
        if sum(boxes) == hand_limit:
            return Result(leader(points), tuple(points)), True
        if hand_limit is None and points[seat] >= rules["target"]:
            points[seat] += rules["game_bonus"]
            return Result(seat, tuple(points[each] + boxes[each] * rules["box_bonus"] for each in (0, 1))), True
    return Result(leader(points) if ending else None, tuple(points)), bool(ending)


def one_game(match, game, hand_limit=None):
    if game is None:
        return Result(None, (0, 0)), False
    if game.ending == "totals":
        totals = (game.total_0, game.total_1)
        return Result(leader(totals) if game.stated_winner is None else game.stated_winner, totals), True
    rules = match.rule_settings
    hands = netted(game, rules) if match.partnership else won_hands(game.played, rules)
    return add_up(hands, rules, game.ending, game.forfeited_by, hand_limit)


def so_many_games(match, games, count=None):
    played = [one_game(match, games.get(number + 1)) for number in range(count or match.length_count)]
    return [each for each, _ in played], all(over for _, over in played)


def best_of(match, games):
    results, lead = [], 0
    for number in range(1, match.length_count + 1):
        last, over = one_game(match, games.get(number))
        if not over:
            return so_many_games(match, games)
        results.append(last)
        lead += {0: 1, 1: -1, None: 0}[last.winner]
        if abs(lead) > match.length_count - number:
            break
    return results, True


def so_many_hands(match, games):
    only, over = one_game(match, games.get(1), hand_limit=match.length_count)
    return [only], over


def hollywood(match, games):
    sheet, rules = games.get(1), match.rule_settings
    if sheet is None or sheet.ending == "totals":
        return so_many_games(match, games, 3)
    columns, reach = [[], [], []], [0, 0]

    def still_open():
        return [place for place, hands in enumerate(columns) if not add_up(hands, rules)[1]]

    for seat, scored in won_hands(sheet.played, rules):
        if places := still_open():
            reach[seat] = max(reach[seat], places[0]) + 1
            for place in places:
                if place < reach[seat]:
                    columns[place].append((seat, scored))
    early = dict.fromkeys(still_open(), (sheet.ending, sheet.forfeited_by))
    played = [add_up(hands, rules, *early.get(place, ())) for place, hands in enumerate(columns)]
    return [each for each, _ in played], all(over for _, over in played)


LENGTHS = {"games": so_many_games, "best_of": best_of, "hands": so_many_hands, "hollywood": hollywood}
"""For each kind of match: the results of the games that count, and whether they decide it."""

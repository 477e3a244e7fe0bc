"""Earlier releases gave a league's seat to anyone with the player's link or account, and did not record who sat down.

If only one account or browser could have, it keeps the seat. Otherwise the seat is freed, as an organiser would free it.
"""

import secrets

from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.backends.db import SessionStore
from django.db import migrations
from django.utils import timezone

from upcard_kit.gin.game import Game
from upcard_kit.gin.seeds import Seed


def find_who_sat_down(apps, schema_editor):
    tables = apps.get_model("cardroom", "Table").objects.filter(match__isnull=False, ending="", seats__key="").distinct()
    if not tables:
        return
    sessions = apps.get_model("sessions", "Session").objects.filter(expire_date__gt=timezone.now())
    contents = ((session, SessionStore().decode(session.session_data)) for session in sessions.iterator())
    browsers = [(session, data) for session, data in contents if data.get("player_links")]
    for table in tables:
        players, unknown = [table.match.fixture.home, table.match.fixture.away], []
        for seat in table.seats.filter(key="").order_by("number"):
            if not give_to_sole_holder(seat, players[seat.number], players[1 - seat.number], browsers):
                unknown.append(seat.number)
                seat.delete()
        if unknown and table.stored_game:
            deal_afresh(table, unknown, apps.get_model("cardroom", "Interruption").objects)


def give_to_sole_holder(seat, player, opponent, browsers):
    links = {link.code: link for link in player.links.all()}
    by_link = [
        (session, data)
        for session, data in browsers
        if links.keys() & data["player_links"] and data.get(SESSION_KEY) != str(player.user_id)
    ]
    if len(by_link) + bool(player.user_id) != 1:
        return False
    seat.key, seat.user_id = secrets.token_hex(12), player.user_id
    if by_link:
        [(session, data)] = by_link
        if SESSION_KEY in data or opponent.links.filter(code__in=data["player_links"]).exists():
            return False  # It may be somebody else's.
        seat.link = next(links[code] for code in data["player_links"] if code in links)
        data["seats"] = [seat.key, *data.get("seats", [])]
        session.session_data = SessionStore().encode(data)
        session.save()
    seat.save()
    return True


def deal_afresh(table, freed, interruptions):
    game, (first, *others) = Game.from_dict(table.stored_game), freed
    interruptions.create(match=table.match, seat=first, game=game.number, hand=len(game.hands) + 1, seed=table.seed)
    for seat in others:
        interruptions.create(match=table.match, seat=seat)
    table.seed = Seed.fresh().text
    game.redeal(Seed(bytes.fromhex(table.seed), independent=True))
    table.stored_game, table.answered, table.awaited = game.to_dict(), {}, [0, 1]
    table.turn, table.turn_began, table.due_at = game.hand.to_move, timezone.now(), None
    table.moment, table.access_version = table.moment + 1, table.access_version + 1
    table.save()


class Migration(migrations.Migration):
    dependencies = [("cardroom", "0007_bots_kept_waiting"), ("sessions", "0001_initial")]

    operations = [migrations.RunPython(find_who_sat_down, migrations.RunPython.noop)]

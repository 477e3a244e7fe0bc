"""Give stored events their picks, and take games that were never played out of their opponents' favour."""

from django.db import migrations
from django.db.models import F, Max, Sum

GAVE_UP = "Your bot faulted in 3 games in a row, which forfeits the rest of the match."
RETIRED = "Your bot was retired, which forfeits the rest of the match."
SIDES = ("home", "away")


def pick_versions(apps, schema_editor):
    """Each bot's is the one that it played with last, or that stands on the ladder."""
    Duel, Entrant, Pick, Student, Version = (
        apps.get_model("bots", name) for name in ("Duel", "Entrant", "Pick", "Student", "Version")
    )
    for event in apps.get_model("league", "Event").objects.filter(season__league__kind="bots"):
        league = event.season.league_id
        players = dict(Entrant.objects.filter(player__league=league).values_list("bot", "player"))
        students = dict(Student.objects.filter(league=league).exclude(user=None).values_list("user", "pk"))
        duels = Duel.objects.filter(event=event).exclude(kind="yardstick")
        played = [row for side in SIDES for row in duels.values_list(side).annotate(last=Max("pk"))]
        in_order = [
            *Duel.objects.filter(event=event, kind="yardstick").values_list("home", flat=True),
            *(version for version, _ in sorted(played, key=lambda row: row[1])),
            *event.rungs.values_list("version", flat=True),
        ]
        versions = Version.objects.select_related("bot").in_bulk(in_order)
        Pick.objects.bulk_create(
            Pick(
                event=event,
                player_id=players[bot],
                version=version,
                student_id=students.get(version.bot.owner_id),
                name=version.bot.name,
            )
            for bot, version in {versions[pk].bot_id: versions[pk] for pk in in_order}.items()
            if bot in players
        )


def mend_forfeits(apps, schema_editor):
    Entry, Fault, Game = (apps.get_model(name) for name in ("league.Entry", "bots.Fault", "games.Game"))
    unplayed = Game.objects.filter(ending="forfeit", hand_count=0, match__refereed=True, match__over=True)
    unplayed = unplayed.exclude(match__ending="void").order_by()
    for seat, side in enumerate(SIDES):
        # Retiring erased a bot's earlier reasons, so it was given this one afterwards, and wrongly.
        Fault.objects.filter(seat=seat, reason=GAVE_UP, **{f"duel__{side}__bot__retired": True}).update(reason=RETIRED)
        given = unplayed.values_list("match__fixture__event", f"match__fixture__{side}").annotate(Sum(f"points_{seat}"))
        for event, player, points in given:
            Entry.objects.filter(event=event, player=player, points_for__gte=points).update(
                points_for=F("points_for") - points
            )
    apps.get_model("bots", "Run").objects.update(fitted="")  # The next sweep ranks every ladder again.


class Migration(migrations.Migration):
    dependencies = [("bots", "0004_picks_and_roster"), ("games", "0002_match_refereed")]

    operations = [
        migrations.RunPython(pick_versions, migrations.RunPython.noop),
        migrations.RunPython(mend_forfeits, migrations.RunPython.noop),
    ]

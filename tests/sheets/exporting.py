"""Taking a league out of the site, and comparing it with its copy."""

import io

from backups import league_files
from league.models import Event
from league.standings import tables


def standings(league):
    def rows(table):
        return [(row.rank, row.player.name, row.points, row.record, row.note) for row in table]

    seasons = {
        season.name: rows(tables.season_table(season)) for season in league.seasons.all() if season.events.exists()
    }
    events = Event.objects.filter(season__league=league)
    return seasons, {(event.season.name, event.name): rows(tables.event_table(event)) for event in events}


def download(client, league, name):
    return b"".join(client.get(f"/leagues/{league.slug}/export/{name}"))


def round_trip(league):
    file = io.BytesIO()
    league_files.export_league(league, file)
    return league_files.load_league(file), file

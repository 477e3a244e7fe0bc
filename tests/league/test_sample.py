from games.models import Hand, Match
from league import sample
from league.draw.formats import get_bracket
from league.models import Event, Fixture, League, Rating
from league.standings import tables


def test_the_sample_shows_a_clubs_life_and_goes_in_one_click(admin_client):
    league = sample.create()

    this_season, last_season = league.seasons.all()
    assert league.sample
    cup = last_season.events.get(format="knockout")
    assert get_bracket(cup).champion
    assert any(row.note for row in tables.season_table(this_season) if row.rank), "no tie is shown"
    assert max(len(rating.trail) for rating in Rating.objects.all()) > 3
    assert Hand.history.filter(history_type="~").count() == 1
    assert Match.objects.filter(length_kind="hollywood", over=True, hand_count__gt=5).count() == 2
    tonight = Event.objects.unfinished().get()
    assert tonight.fixtures.in_play().count() > 1
    assert tonight.fixtures.exclude(disputed_by=None).count() == 1

    remove = f"/leagues/{league.slug}/manage/delete/"
    assert remove in admin_client.get(league.get_absolute_url()).text
    admin_client.post(remove)
    assert not any(model.objects.exists() for model in (League, Fixture, Match, Hand))

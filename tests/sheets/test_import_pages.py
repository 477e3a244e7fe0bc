import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from games.models import Match
from tests.league.confirming import go_on, notes
from tests.sheets.importing import FINALS, take


@pytest.fixture
def upload(client, organiser, league):
    client.force_login(organiser)

    def send(data):
        data = data.replace("|", "\n").encode() if isinstance(data, str) else data
        return client.post(f"/leagues/{league.slug}/import/", {"file": SimpleUploadedFile("s.csv", data)}).url

    return send


@pytest.mark.parametrize(
    "text",
    [
        "1,2,3|4,5,6",
        "Who,Whom,Much|Una,Vic,5",
        "Winner,Loser,Margin|Una,Vic,5",
        "Date,When,Winner,Loser,Points|1,2,Una,Vic,5",
        "Hand,Una,Vic,Wyn|1,5,,|2,,6,|3,,,7",
        "Winner,Loser,Points,Result|Una,Vic,5,odd",
        "Name|Sam|Sam",
        "Name\nŠťastný\n".encode("cp1250"),
    ],
)
def test_the_page_never_speaks_of_command_line_options(client, upload, text):
    page = client.get(upload(text)).text.partition("<main")[2]
    assert "Import it" not in page
    assert " --" not in page


def test_the_page_shows_the_accented_names_and_reads_them_another_way(client, upload, league):
    preview = upload("Name\nŁukasz\nZdeněk".encode("cp1250"))
    page = client.get(preview).text
    assert "It was read as Western European (Windows)" in page
    assert "£ukasz · Zdenìk" in page
    assert "notice good" not in page
    client.post(preview, {"encoding": "cp1250", "go": ""})
    assert {player.name for player in league.players.all()} == {"Łukasz", "Zdeněk"}


def test_the_games_are_marked_beside_the_question(client, upload, league):
    take(league, f"{FINALS}|Una,Vic,104,7|Wyn,Xan,100,1|Una,Xan,100,2")
    page = client.get(upload(f"{FINALS}|Vic,Xan,100,3|Una,Vic,104,7")).text
    assert "Games and byes: 1 new and 1 unsure" in page
    assert 'name="copy_of" value="none"' in page


def test_an_option_typed_after_the_preview_cannot_change_a_finished_event_unseen(client, upload, league):
    take(league, f"{FINALS}|Una,Vic,104,7", event="Cup")
    page = client.post(upload(f"{FINALS}|Wyn,Xan,100,3"), {"warned": "", "event": "Cup", "go": ""}).text
    assert "This changes the results of a finished event: “Cup”." in page
    assert Match.objects.count() == 1


def test_an_import_names_the_new_champion_of_a_finished_event_before_it_is_saved(client, upload, league):
    take(league, f"{FINALS}|Una,Vic,104,7", event="Cup")
    address, options = upload(f"{FINALS}|Wyn,Xan,100,0"), {"event": "Cup"}
    page = client.post(address, options | {"warned": client.post(address, options).context["warned"], "go": ""})
    assert "The champion of Cup changes from Una to Wyn." in notes(page)
    assert Match.objects.count() == 1
    assert "Added 1 game" in go_on(page).text


def test_a_leagues_file_is_told_from_a_sheet(client, upload, league):
    league_file = client.get(f"/leagues/{league.slug}/export/league.upcard").getvalue()
    assert "a whole league&#x27;s file, not a sheet" in client.get(upload(league_file)).text

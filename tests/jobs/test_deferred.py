"""Large downloads, previews and imports are jobs. Here a test's few rows count as large."""

import io
import re
import time
import zipfile
from dataclasses import replace
from datetime import timedelta

import pytest
from asgiref.sync import async_to_sync
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from backups import views as backups
from bots import replays
from bots.competitions import tournaments
from core import downloads
from games.models import Match
from jobs import deferred, leases
from jobs.downloads import NotMade
from jobs.models import MAX_ATTEMPTS, FilePart, RequestJob, Share, Worker
from league.results import scopes
from sheets.models import Upload
from sheets.views import exports, imports
from tests.bots.leagues import bot_league, work
from tests.league.confirming import notes
from tests.sheets.importing import FINALS, take
from tests.support.jobs import run_next_job

pytestmark = pytest.mark.django_db(transaction=True)  # A job reports its progress from another thread.

BROWSER = {"Accept": "text/html,application/xhtml+xml,*/*"}
GAMES = f"{FINALS}|Una,Vic,104,7|Wyn,Xan,100,1|Una,Xan,100,2"


@pytest.fixture(autouse=True)
def worker(transactional_db):
    return Worker.objects.create(name="one", queues="matches")


@pytest.fixture
def browser(organiser):
    (client := Client(headers=BROWSER)).force_login(organiser)
    return client


@pytest.fixture
def hands(league, monkeypatch):
    """The address of a large export."""
    take(league, GAMES)
    monkeypatch.setattr(exports, "MOST_AT_ONCE", dict.fromkeys(exports.MOST_AT_ONCE, 2))
    return f"/leagues/{league.slug}/export/hands.csv"


@pytest.fixture
def sheet(browser, league, monkeypatch):
    """Upload a large sheet, and return the address of its preview."""
    monkeypatch.setattr(imports, "MOST_ROWS_AT_ONCE", 1)

    def upload(text=GAMES):
        file = SimpleUploadedFile("s.csv", text.replace("|", "\n").encode())
        return browser.post(f"/leagues/{league.slug}/import/", {"file": file}).url

    return upload


def when_done(browser, response):
    assert response.url.startswith("/jobs/")
    run_next_job()
    return browser.get(response.url, follow=True)


@async_to_sync
async def received(response):
    return b"".join([part async for part in response.streaming_content])


def test_a_small_export_needs_no_job(browser, league):
    take(league, GAMES)
    assert b"Una" in browser.get(f"/leagues/{league.slug}/export/hands.csv").getvalue()
    assert not RequestJob.objects.exists()


def test_a_small_sheet_needs_no_job(browser, league):
    preview = browser.post(f"/leagues/{league.slug}/import/", {"cells": GAMES.replace("|", "\n")}).url
    assert "Added 3 games" in browser.post(preview, {"go": ""}, follow=True).text
    assert not RequestJob.objects.exists()


def test_a_browser_waits_on_a_page_that_then_starts_the_download(browser, hands, organiser):
    page = browser.get(hands).url
    assert "Waiting for a free worker" in browser.get(page).text
    run_next_job()
    file = browser.get(browser.get(page)["Refresh"].removeprefix("0; url="))
    assert file["Content-Disposition"].endswith('hands.csv"')
    assert b"Una" in file.getvalue()
    assert Share.objects.filter(pk=organiser.pk).exists()


def test_a_program_gets_the_same_file_at_the_same_address(client, hands, worker, monkeypatch):
    monkeypatch.setattr(deferred, "PART_BYTES", 100)
    response = client.get(hands)
    run_next_job()
    worker.delete()
    assert response.status_code == 200
    assert received(response) == client.get(hands).getvalue()
    assert RequestJob.objects.count() == 1


def test_a_program_is_cut_off_and_a_browser_told_if_the_file_cannot_be_made(client, hands):
    response = client.get(hands)
    RequestJob.objects.update(attempts=MAX_ATTEMPTS)
    with pytest.raises(NotMade):
        received(response)
    assert "keeps failing" in client.get(RequestJob.objects.get().get_absolute_url()).text


def test_a_leagues_file_is_a_job(browser, league, monkeypatch):
    take(league, GAMES)
    monkeypatch.setattr(backups, "MOST_AT_ONCE", 2)
    page = when_done(browser, browser.get(f"/leagues/{league.slug}/export/league.upcard"))
    file = browser.get(f"{page.request['PATH_INFO']}file/").getvalue()
    assert b"Una" in zipfile.ZipFile(io.BytesIO(file)).read("league.player.jsonl")


def test_a_league_that_is_deleted_meanwhile_says_so(browser, league, monkeypatch):
    monkeypatch.setattr(backups, "MOST_AT_ONCE", -1)
    response = browser.get(f"/leagues/{league.slug}/export/league.upcard")
    league.delete()
    assert "has been deleted" in when_done(browser, response).text


def test_a_long_match_file_is_a_job(client, monkeypatch):
    event = tournaments.launch(bot_league("simple", "random"), "Cup", format="round_robin")
    work()
    address = reverse("bots:transcript", args=[event.duels.get().pk])
    at_once = client.get(address).getvalue()
    monkeypatch.setattr(replays, "MOST_HANDS_AT_ONCE", 0)
    response = client.get(address)
    run_next_job()
    assert received(response) == at_once


def test_the_same_export_asked_for_many_times_is_made_once(browser, hands):
    assert len({browser.get(hands).url for _ in range(25)}) == 1


def test_an_export_that_has_begun_is_not_shared_as_it_may_be_out_of_date(browser, hands):
    first = browser.get(hands).url
    leases.claim(RequestJob.objects.claimable())
    assert browser.get(hands).url != first


def test_a_visitor_may_have_two_jobs_waiting(hands):
    visitor = Client(headers=BROWSER)
    addresses = [hands.replace("csv", extension) for extension in ("csv", "json", "xlsx")]
    assert [visitor.get(address).status_code for address in addresses] == [302, 302, 429]
    assert visitor.get(addresses[2], REMOTE_ADDR="192.0.2.1").status_code == 302


def test_a_visitors_job_counts_towards_the_limit_on_cpu_time(hands, monkeypatch):
    monkeypatch.setattr(downloads, "EACH", replace(downloads.EACH, count=1))
    visitor = Client(headers=BROWSER)
    when_done(visitor, visitor.get(hands))
    assert visitor.get(hands).status_code == 429


def test_an_accounts_older_files_make_room_for_a_new_one(browser, hands, monkeypatch):
    monkeypatch.setattr(deferred, "KEPT_BYTES", 1)
    for _ in range(3):
        when_done(browser, browser.get(hands))
    assert FilePart.objects.count() == 1


def test_a_file_is_deleted_after_an_hour(browser, hands):
    when_done(browser, browser.get(hands))
    deferred.delete_expired()
    assert FilePart.objects.exists()
    RequestJob.objects.update(finished_at=timezone.now() - timedelta(minutes=61))
    deferred.delete_expired()
    assert not FilePart.objects.exists()


def until_shown(progress):
    """Work that goes on until its page shows how far it has got."""
    progress.report("Counting", 1, 4)
    for _ in range(1200):
        if shown := re.search(r"Counting: \d+%", Client().get(RequestJob.objects.get().get_absolute_url()).text):
            return shown[0]
        time.sleep(0.05)
    return None


def until_interrupted(progress):
    RequestJob.objects.all().delete()
    for _ in progress.track("Counting", range(1200), 1200):
        time.sleep(0.05)
    raise AssertionError


def test_the_page_shows_a_running_jobs_progress(monkeypatch):
    monkeypatch.setattr(deferred, "REPORT_SECONDS", 0.02)
    RequestJob.objects.create(function=f"{__name__}.until_shown", title="Count")
    run_next_job()
    assert RequestJob.objects.get().result == "Counting: 25%"


def test_work_stops_when_its_job_is_lost(settings, monkeypatch):
    monkeypatch.setattr(deferred, "REPORT_SECONDS", 0.02)
    settings.UPCARD_LEASE_SECONDS = 1
    RequestJob.objects.create(function=f"{__name__}.until_interrupted", title="Count")
    monkeypatch.setattr("jobs.attempts.logger.info", lambda event, extra: logged.append(event))
    logged = []
    run_next_job()
    assert logged == ["job.lost"]


def test_a_large_sheet_is_previewed_by_a_job(browser, sheet):
    page = when_done(browser, browser.get(sheet()))
    assert "This adds 3 games" in page.text
    assert not Match.objects.exists()


def test_a_large_sheet_is_imported_by_a_job(browser, sheet, league):
    response = browser.post(sheet(), {"go": "", "event": "Cup"})
    assert "Import s.csv" in browser.get(f"/leagues/{league.slug}/import/").text
    assert not Match.objects.exists()
    assert "Added 3 games" in when_done(browser, response).text
    assert Match.objects.filter(fixture__event__name="Cup").count() == 3


def test_a_job_asks_before_it_changes_a_champion(browser, sheet, league):
    take(league, f"{FINALS}|Una,Vic,104,7", event="Cup")
    address, form = sheet(f"{FINALS}|Wyn,Xan,100,0"), {"event": "Cup", "go": ""}
    page = when_done(browser, browser.post(address, form))
    assert "The champion of Cup changes from Una to Wyn." in notes(page)
    assert "Added 1 game" in when_done(browser, browser.post(address, dict(page.context["sent"]) | seen(page))).text


def seen(page):
    return {"previewed": page.context["preview"].digest}


def test_a_large_import_is_undone_by_a_job(browser, league, monkeypatch):
    take(league, GAMES)
    monkeypatch.setattr(scopes, "MOST_DELETED", 1)
    address = f"/leagues/{league.slug}/imports/{league.sheet_imports.get().pk}/undo/"
    response = browser.post(address, seen(browser.get(address)))
    assert Match.objects.exists()
    assert "has been undone" in when_done(browser, response).text
    assert not Match.objects.exists()


def test_an_account_keeps_its_five_latest_sheets(sheet):
    for _ in range(7):
        sheet()
    assert Upload.objects.count() == 5


def test_a_cancelled_job_is_never_run(browser, hands):
    page = browser.get(hands).url
    assert f"{page}cancel/" in browser.get(page).text
    assert "was cancelled" in browser.post(f"{page}cancel/", follow=True).text
    assert run_next_job() is None


def test_cancelling_makes_room_for_another_job(browser, hands, monkeypatch):
    monkeypatch.setattr(deferred, "MOST_OF_AN_ACCOUNT", 1)
    page, other = browser.get(hands).url, hands.replace("csv", "json")
    assert browser.get(other).status_code == 429
    browser.post(f"{page}cancel/")
    assert browser.get(other).status_code == 302


def test_a_job_that_has_finished_is_not_cancelled(browser, hands):
    when_done(browser, response := browser.get(hands))
    assert "The file is ready" in browser.post(f"{response.url}cancel/", follow=True).text


def test_nobody_else_cancels_an_accounts_job(browser, client, hands):
    assert client.post(f"{browser.get(hands).url}cancel/").status_code == 404
    assert not RequestJob.objects.get().cancelled


@pytest.mark.parametrize("signed_in", [True, False])
def test_only_an_account_is_shown_the_jobs_that_it_waits_behind(browser, hands, signed_in):
    client = browser if signed_in else Client(headers=BROWSER)
    first = client.get(hands).url
    assert (first in client.get(hands.replace("csv", "json"), follow=True).text) == signed_in


def test_a_job_that_its_worker_hands_back_stays_cancelled(browser, hands):
    page = browser.get(hands).url
    lease = leases.claim(RequestJob.objects.claimable())
    assert "Stopping" in browser.post(f"{page}cancel/", follow=True).text
    lease.hand_back()
    run_next_job()
    assert "was cancelled" in browser.get(page).text


def test_an_import_that_is_cancelled_half_way_is_taken_back(browser, sheet, monkeypatch):
    monkeypatch.setattr(deferred, "REPORT_SECONDS", 0.02)
    report, stored = deferred.Progress.report, []

    def cancel_once_games_are_stored(progress, *details):
        if Match.objects.exists() and not progress.interruption:
            stored.append(Match.objects.count())
            deferred.cancel(RequestJob.objects.get())
            progress.interruption = deferred.Cancelled()  # The thread cannot see into this transaction.
        report(progress, *details)

    monkeypatch.setattr(deferred.Progress, "report", cancel_once_games_are_stored)
    page = when_done(browser, browser.post(sheet(), {"go": "", "event": "Cup"}))
    assert "was cancelled" in page.text
    assert stored == [3]
    assert not Match.objects.exists()


def until_cancelled(progress):
    deferred.cancel(RequestJob.objects.get())
    for _ in progress.track("Counting", range(1200), 1200):
        time.sleep(0.05)


def test_a_running_job_stops_when_it_is_cancelled(monkeypatch):
    monkeypatch.setattr(deferred, "REPORT_SECONDS", 0.02)
    RequestJob.objects.create(function=f"{__name__}.until_cancelled", title="Count")
    run_next_job()
    assert RequestJob.objects.get().failure == deferred.CANCELLED

import pytest

from bots.competitions import tournaments
from bots.models import Fingerprint
from cardroom.models import BotSeat, Table
from jobs import queue
from jobs.models import MAX_ATTEMPTS, RequestJob
from reviews.models import Review
from tests.bots.leagues import bot_league, upload
from tests.reviews.games import against_simple

LABELS = ["Card tables", "Validations", "Reviews", "Exports and imports", "Matches", "Fingerprints"]


@pytest.fixture
def one_job_of_each_kind(member):
    league = bot_league("random", "simple")
    tournaments.launch(league, "Cup", format="round_robin")
    Fingerprint.objects.create(league=league, version=upload(member), rules={}, seed="seed")
    table = against_simple(member)
    Table.objects.update(turn=1)
    BotSeat.objects.create(table=table)
    Review.objects.create(table=table, game=1)
    RequestJob.objects.create(title="Export")


def counts(client):
    return {label: counts for label, _, counts in client.get("/admin/bots/worker/").context["kinds"]}


def test_the_list_of_workers_counts_every_kind_of_job(one_job_of_each_kind, admin_client):
    assert counts(admin_client) == {label: {"claimable": 1, "running": 0, "stuck": 0} for label in LABELS}


@pytest.mark.parametrize("kind", queue.kinds(), ids=lambda kind: kind.label)
def test_a_stuck_job_is_linked_to_and_can_be_retried(one_job_of_each_kind, admin_client, kind):
    kind.jobs.update(attempts=MAX_ATTEMPTS)
    page = f"/admin/{kind.model._meta.app_label}/{kind.model._meta.model_name}/"
    assert f'{page}?state=stuck">1: retry' in admin_client.get("/admin/bots/worker/").text
    [job] = admin_client.get(page, {"state": "stuck"}).context["cl"].result_list
    assert admin_client.get(f"{page}{job.pk}/change/").status_code == 200

    admin_client.post(page, {"action": "retry", "_selected_action": job.pk})
    assert counts(admin_client)[kind.label] == {"claimable": 1, "running": 0, "stuck": 0}

import ssl
from email import message_from_bytes, policy
from types import SimpleNamespace

import pytest
import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from django.db import connection

from bots import versions
from bots.competitions import duels, entries, ladder, tournaments
from bots.models import Bot, Contest, Entrant, Fault, Version
from core.models import Mail
from games.models import Match
from tests.bots.leagues import bot_league
from tests.support.site import free_port, upcard

pytestmark = pytest.mark.django_db


@pytest.fixture
def event():
    event = tournaments.launch(bot_league("simple", length_count=100), "Ladder", format="ladder")
    tournaments.pause(event, paused=True)
    return event


def new_version(event, name, owner=None):
    bot, _ = Bot.objects.get_or_create(name=name, owner=owner)
    version = bot.versions.create(number=bot.versions.count() + 1, runtime="python", status=Version.Status.READY)
    entries.enter(bot, event.league)
    return version


def played(event, home, away, wins):
    duel = duels.create_unrated(home, away, event.league.rules, 100, Contest(), event=event)
    Match.objects.filter(pk=duel.pk).update(over=True, game_count=100, games_0=wins, games_1=100 - wins)
    return duel


@pytest.fixture
def fits(monkeypatch):
    """For each fit: how many versions it took in, and how deep in transactions it ran."""

    def noting(bots, records, unplayed):
        seen.append((len({version for record in records for version in record[:2]}), len(connection.atomic_blocks)))
        return real(bots, records, unplayed)

    seen, real = [], ladder.Ranking
    monkeypatch.setattr(ladder, "Ranking", noting)
    return seen


def test_a_fit_takes_a_bounded_number_of_past_versions_and_no_lock(event, fits, monkeypatch):
    monkeypatch.setattr(ladder, "PAST_VERSIONS", 4)
    simple = entries.house_bots().get(name="simple").versions.get()
    # Strong has only ever met a version that has long since left, which is the one link to the others.
    strong, link = new_version(event, "Strong"), new_version(event, "Busy")
    played(event, strong, link, 90)
    played(event, link, simple, 90)
    for _ in range(12):
        played(event, new_version(event, "Busy"), simple, 20)
    ladder.advance(event)
    ladder.advance(event)
    assert fits == [(3 + 4, len(connection.atomic_blocks))]
    first, second, third = event.rungs.all()
    assert (first.version, first.worst_rank, second.version, third.player.name) == (strong, 1, simple, "Busy")
    assert first.rating - second.rating > 600


def test_a_bot_that_is_retired_during_the_fit_is_given_no_match(event, monkeypatch):
    def retire_first(*arguments):
        versions.retire(version.bot)
        return real(*arguments)

    version, real = new_version(event, "Gone"), ladder.Ranking
    tournaments.pause(event, paused=False)
    monkeypatch.setattr(ladder, "Ranking", retire_first)
    ladder.advance(event)
    ladder.advance(event)
    assert (event.duels.count(), [rung.player.name for rung in event.rungs.all()]) == (0, ["house:simple"])


@pytest.fixture(params=["smtp+tls", "smtp+ssl"])
def mail_server(request, tmp_path):
    """One that takes mail only over TLS, from a sender who has signed in."""

    class Inbox(list):
        async def handle_DATA(self, server, session, envelope):
            self.append(
                (session.authenticated, envelope.rcpt_tos, message_from_bytes(envelope.content, policy=policy.default))
            )
            return "250 OK"

    def sign_in(server, session, envelope, mechanism, given):
        return AuthResult(success=tuple(given) == (b"club", b"p@ss"))

    authority, context, inbox = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH), Inbox()
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    starttls = {"tls_context": context, "require_starttls": True}
    tls = starttls if request.param == "smtp+tls" else {"ssl_context": context, "auth_require_tls": False}
    server = Controller(inbox, "127.0.0.1", free_port(), authenticator=sign_in, **tls)
    server.start()
    url = f"{request.param}://club:p%40ss@127.0.0.1:{server.port}"
    yield SimpleNamespace(inbox=inbox, url=url, authority=str(tmp_path / "ca.pem"))
    server.stop()


def test_a_benched_author_gets_one_mail_over_tls_and_none_by_an_unknown_server(
    site_environment, mail_server, event, member
):
    member.email = "author@example.org"
    member.save()
    simple = entries.house_bots().get(name="simple").versions.get()
    env = site_environment | {"UPCARD_EMAIL_URL": mail_server.url, "UPCARD_URL": "https://gin.example.org"}

    def bench(**variables):
        version = new_version(event, "Émile's", member)
        for _ in range(3):
            Fault.objects.create(duel=played(event, version, simple, 0), seat=0, game=1, hand=1, move=3)
        script = "from bots.jobs.scheduler import sweep; from core.outbox import deliver; sweep(); sweep(); deliver()"
        done = upcard("shell", "-c", script, env=env | variables)
        assert Entrant.objects.get(bot=version.bot).benched == version, done.stderr
        return version, done.stderr

    assert "CERTIFICATE_VERIFY_FAILED" in bench()[1]
    Mail.objects.all().delete()
    version, _ = bench(SSL_CERT_FILE=mail_server.authority)
    [(signed_in, recipients, message)] = mail_server.inbox
    assert (signed_in, recipients, message["From"]) == (True, [member.email], "Upcard <upcard@gin.example.org>")
    assert message["Subject"] == "Émile's v2 has been benched"
    assert f"https://gin.example.org{version.bot.get_absolute_url()}" in message.get_content()

import pytest
from rest_framework.exceptions import AuthenticationFailed

from accounts import passwords, tokens
from accounts.authentication import TokenAuthentication
from accounts.models import Token, User


@pytest.fixture
def signer(rf):
    def authenticate(header):
        found = TokenAuthentication().authenticate(rf.get("/", headers={"Authorization": header}))
        return found and found[0]

    return authenticate


def test_a_token_is_shown_once_and_kept_only_as_a_hash(member, client, signer):
    client.force_login(member)
    reply = client.post("/accounts/tokens/", {"name": "laptop"})
    secret = reply.context["secret"]
    assert secret in reply.text
    assert "no-store" in reply["Cache-Control"]
    assert secret not in client.get("/accounts/tokens/").text
    assert secret not in str([*Token.objects.values(), dict(client.session)])
    assert signer(f"Bearer {secret}") == signer(f"token  {secret} ") == member
    assert Token.objects.get().used_on


def test_only_its_owner_revokes_a_token(member, organiser, client, signer):
    secret = tokens.issue(member, "laptop")
    revoke = f"/accounts/tokens/{Token.objects.get().pk}/revoke/"
    client.force_login(organiser)
    assert client.post(revoke).status_code == 404
    client.force_login(member)
    client.post(revoke)
    with pytest.raises(AuthenticationFailed, match="revoked"):
        signer(f"Bearer {secret}")


def test_a_deactivated_account_s_token_stops_working(member, signer):
    secret = tokens.issue(member, "laptop")
    User.objects.update(is_active=False)
    with pytest.raises(AuthenticationFailed):
        signer(f"Bearer {secret}")


def test_other_schemes_are_left_to_other_authenticators(signer):
    assert signer("Basic YW5uOnNlY3JldA==") is None
    assert signer("") is None


def test_there_is_a_limit_to_how_many_one_can_have(member, client):
    client.force_login(member)
    for number in range(tokens.MAX_TOKENS):
        tokens.issue(member, str(number))
    assert "Revoke one first" in client.post("/accounts/tokens/", {"name": "one more"}).text


@pytest.mark.parametrize(
    ("ticked", "said", "left"), [({"revoke_tokens": "on"}, "are revoked", 0), ({}, "still work", 1)]
)
def test_a_password_reset_offers_to_revoke_tokens_and_says_what_it_did(member, client, ticked, said, left):
    tokens.issue(member, "laptop")
    page = client.get(passwords.reset_path(member), follow=True)
    assert ("laptop" in page.text, page.context["form"]["revoke_tokens"].value()) == (True, True)
    form = {"new_password1": "a long phrase", "new_password2": "a long phrase", **ticked}
    assert f"Your API tokens {said}" in client.post(page.redirect_chain[-1][0], form, follow=True).text
    assert Token.objects.count() == left

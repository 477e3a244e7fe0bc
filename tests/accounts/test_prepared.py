from django.forms import model_to_dict

from accounts import tokens
from accounts.models import Token
from accounts.prepared import prepared, prepared_update
from league.models import League


def test_a_prepared_query_is_written_once_and_fetches_what_the_orm_does(member, organiser, django_assert_num_queries):
    written = []

    def query(name, user):
        written.append(name)
        return Token.objects.filter(user=user, name=name, user__is_active=True).select_related("user")

    fetch = prepared(query)
    assert fetch("it's %s", member.pk) == []
    for user in (member, organiser):
        tokens.issue(user, "it's %s")
        with django_assert_num_queries(1):
            [token] = fetch("it's %s", user.pk)
            assert (token.user.date_joined, token.user.is_active) == (user.date_joined, True)
        assert model_to_dict(token) == model_to_dict(user.tokens.get())
    assert len(written) == 1


def test_a_prepared_update_stores_only_over_what_was_read(league):
    update, stale = prepared_update(League, ["name", "house_rules"], counter="revision"), League.objects.get()
    league.name, league.house_rules = "It's %s", {"target": 50}
    assert (update(league), update(stale)) == (True, False)
    stored = League.objects.values_list("name", "house_rules", "revision").get()
    assert stored == ("It's %s", {"target": 50}, stale.revision + 1)

import pytest

from league import links
from tests.support.browser import INSECURE_HOST


@pytest.fixture
def pad_of(live_server, new_page, settings):
    settings.ALLOWED_HOSTS = [*settings.ALLOWED_HOSTS, INSECURE_HOST]

    def open_pad(player, **options):
        page = new_page(**options)
        page.goto(live_server.url.replace("localhost", INSECURE_HOST) + links.link_of(player).get_absolute_url())
        return page

    return open_pad

"""A real site's settings, with a few views that show what the server does."""

from tests.support.served_settings import *  # noqa: F403

ROOT_URLCONF = "tests.upcard.probes"

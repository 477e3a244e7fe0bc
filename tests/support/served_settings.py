"""The settings of a site that a test starts: the real ones, but sharing the test's quick passwords."""

from upcard.settings import *  # noqa: F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]

import os

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "upcard.settings")
django.setup(set_prefix=False)

from upcard.web.handlers import Application  # noqa: E402

application = Application()

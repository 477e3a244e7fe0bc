import os

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "upcard.settings")
django.setup(set_prefix=False)

from cardroom import clocks  # noqa: E402
from upcard.web.handlers import Application  # noqa: E402

application = Application()
clocks.keep_time()

import os

from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "upcard.settings")
application = get_wsgi_application()

from cardroom import clocks  # noqa: E402

clocks.keep_time()

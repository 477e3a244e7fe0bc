"""The Celery app. Its configuration is the CELERY_ part of the settings."""

import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "upcard.settings")

app = Celery("upcard")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
app.set_default()  # Celery's "current" app is current in one thread only.

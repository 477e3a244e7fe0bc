from importlib import import_module

from django.apps import AppConfig
from django.db.models.signals import pre_save

from core import storable


class UpcardConfig(AppConfig):
    name = "upcard"

    def ready(self) -> None:
        pre_save.connect(storable.refuse_the_rest)
        # Not in __init__.py, where it would slow the commands that run without Django.
        import_module("upcard.celery")

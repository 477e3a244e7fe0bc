from importlib import import_module

from django.apps import AppConfig


class UpcardConfig(AppConfig):
    name = "upcard"

    def ready(self) -> None:
        # Not in __init__.py, where it would slow the commands that run without Django.
        import_module("upcard.celery")
        import_module("upcard.wiring")

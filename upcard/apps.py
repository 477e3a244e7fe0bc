from importlib import import_module

from django.apps import AppConfig
from django.contrib.admin import apps as admin


class UpcardConfig(AppConfig):
    name = "upcard"
    default = True

    def ready(self) -> None:
        # Not in __init__.py, where it would slow the commands that run without Django.
        import_module("upcard.celery")
        import_module("upcard.wiring")


class AdminConfig(admin.AdminConfig):
    default = False
    default_site = "upcard.admin_site.AdminSite"

from celery import shared_task
from django.core.management import call_command

from accounts import request_keys


@shared_task
def forget_expired() -> None:
    call_command("clearsessions")
    request_keys.expired().delete()

from celery import shared_task
from django.core.management import call_command


@shared_task
def forget_expired() -> None:
    """Django never removes old sessions by itself."""
    call_command("clearsessions")

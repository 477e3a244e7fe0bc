from django.core.management import call_command


def forget_expired() -> None:
    call_command("clearsessions")

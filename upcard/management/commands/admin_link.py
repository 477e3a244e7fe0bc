from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from accounts import administrators, passwords
from accounts.models import User
from core.commands import migrate_if_needed
from core.http import public_url


class Command(BaseCommand):
    help = "Print a one-time link that makes the first administrator, or sets a new password for one."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username", nargs="?", help="any account; by default, each administrator")

    def handle(self, *args: Any, username: str | None, **options: Any) -> None:
        migrate_if_needed()
        url = public_url(None, "")
        if username:
            users = [user] if (user := User.objects.named(username)) and user.is_active else []
            if not users:
                raise CommandError(f"There is no active account called {username!r}.")
        elif not (users := list(administrators.active())):
            self.stdout.write(f"Make the first administrator's account here:\n  {url}{administrators.setup_path()}")
        for user in users:
            self.stdout.write(f"Set a new password for {user} here:\n  {url}{passwords.reset_path(user)}")

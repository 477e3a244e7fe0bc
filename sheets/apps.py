from django.apps import AppConfig


class SheetsConfig(AppConfig):
    name = "sheets"

    def ready(self) -> None:
        from accounts import deletion

        deletion.before_deleting(lambda user: user.sheet_imports.update(user_deleted=True))

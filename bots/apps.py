from django.apps import AppConfig


class BotsConfig(AppConfig):
    name = "bots"

    def ready(self) -> None:
        from accounts import deletion, invitations
        from bots import retiring
        from bots.competitions import contests

        deletion.before_deleting(retiring.forget_author)
        invitations.also_accept(contests.is_code)

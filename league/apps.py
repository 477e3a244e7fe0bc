from django.apps import AppConfig


class LeagueConfig(AppConfig):
    name = "league"

    def ready(self) -> None:
        from accounts import deletion
        from league import organisers

        deletion.warn_with(organisers.left_without)

from django.apps import AppConfig


class LeagueConfig(AppConfig):
    name = "league"

    def ready(self) -> None:
        from accounts import deletion
        from league import leagues

        deletion.warn_with(leagues.sole_organiser_warnings)

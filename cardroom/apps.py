from django.apps import AppConfig


class CardroomConfig(AppConfig):
    name = "cardroom"

    def ready(self) -> None:
        from cardroom.models import OnlineEvent
        from league import online

        online.told_by(OnlineEvent.mode_of)

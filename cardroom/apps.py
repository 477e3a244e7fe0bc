from django.apps import AppConfig


class CardroomConfig(AppConfig):
    name = "cardroom"

    def ready(self) -> None:
        from bots.work import jobs
        from cardroom import hosting
        from cardroom.models import BotSeat, OnlineEvent
        from league import online

        online.told_by(OnlineEvent.mode_of)
        # A person is waiting, so of one account's jobs these go first. The web server counts them too.
        jobs.put_first(BotSeat, jobs.Kind(BotSeat.objects.for_worker, hosting.host))

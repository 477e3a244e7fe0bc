from django.apps import AppConfig


class CardroomConfig(AppConfig):
    name = "cardroom"

    def ready(self) -> None:
        from cardroom import bot_seat
        from cardroom.models import BotSeat, OnlineEvent
        from jobs import queue
        from league import online

        online.told_by(OnlineEvent.mode_of)
        # A person is waiting, so of one account's jobs these go first. The web server counts them too.
        queue.put_first(BotSeat, queue.Kind(BotSeat.objects.for_worker, bot_seat.host))

from django.apps import AppConfig


class ReviewsConfig(AppConfig):
    name = "reviews"

    def ready(self) -> None:
        from bots import replays
        from bots.models import Block
        from jobs import queue
        from reviews.jobs import prune, review
        from reviews.models import Review

        # A duel always has its next block waiting, so a review that stood behind blocks would wait for its end.
        queue.put_before(Block, Review, queue.Kind(Review.objects.for_worker, review))
        replays.pruned.connect(prune)

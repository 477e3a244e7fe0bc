from django.apps import AppConfig


class ReviewsConfig(AppConfig):
    name = "reviews"

    def ready(self) -> None:
        from bots import replays
        from bots.models import Block
        from bots.work import jobs
        from reviews import work
        from reviews.models import Review

        # A duel always has its next block waiting, so a review that stood behind blocks would wait for its end.
        jobs.put_before(Block, Review, jobs.Kind(Review.objects.for_worker, work.review))
        replays.pruned.connect(work.prune)

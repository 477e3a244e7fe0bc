"""The real settings, with every message sent twice."""

from celery import Task

from upcard.settings import *  # noqa: F403

_send = Task.apply_async
Task.apply_async = lambda *arguments, **options: [_send(*arguments, **options) for _ in range(2)][0]  # noqa: RUF015

"""Base classes for the admin's pages of jobs and workers. Each app registers its own kinds of job."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse

from core.admin import ReadOnlyAdmin
from jobs import queue
from jobs.models import JobQuerySet, RequestJob, Worker


def _by_state(jobs: JobQuerySet[Any]) -> dict[str, JobQuerySet[Any]]:
    wanted = jobs.wanted()
    return {"claimable": jobs.for_worker(None), "running": wanted.running(), "stuck": wanted.stuck()}


class StateFilter(admin.SimpleListFilter):
    title = parameter_name = "state"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("claimable", "waiting"), ("running", "running"), ("stuck", "stuck")]

    def queryset(self, request: HttpRequest, queryset: Any) -> QuerySet[Any] | None:
        return _by_state(queryset).get(self.value() or "")


class JobAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "done", "attempts", "worker", "error"]
    list_filter = [StateFilter]
    actions = ["retry"]

    @admin.action(description="Retry", permissions=["change"])
    def retry(self, request: HttpRequest, queryset: JobQuerySet[Any]) -> None:
        self.message_user(request, f"Stuck jobs that will be tried again: {queryset.retry():,}.")


class WorkerAdmin(ReadOnlyAdmin):
    change_list_template = "jobs/admin_workers.html"
    list_display = ["name", "queues", "slots", "runtimes", "runtime_problems", "package_problems", "sandbox", "seen_at"]

    def sandbox(self, worker: Worker) -> str:
        return worker.sandbox_problem or "holds"

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        kinds = [
            (kind.label, kind.model._meta, {state: jobs.count() for state, jobs in _by_state(kind.jobs).items()})
            for kind in queue.kinds()
        ]
        return super().changelist_view(request, {"kinds": kinds, "title": "Workers and queues"})


@admin.register(RequestJob)
class RequestJobAdmin(JobAdmin):
    fields = ["title", "account", "function", "created_at", "doing", "done", "problem", "attempts", "worker", "error"]

"""The page that shows how a request's job is getting on, and the file that it made."""

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from core import downloads
from core.http import caller, client_address, is_account
from jobs import deferred
from jobs.downloads import stored_file
from jobs.models import RequestJob

REFRESH_SECONDS = 2


def own_job(request: HttpRequest, key: str) -> RequestJob:
    """Find a job of this account's. A visitor's job is open to whoever has its key."""
    job = RequestJob.objects.filter(key=key).first()
    if job is None or (is_account(job.caller) and job.caller != caller(request)):
        raise Http404
    return job


@require_safe
@never_cache
def progress(request: HttpRequest, key: str) -> HttpResponse:
    job = own_job(request, key)
    succeeded = job.over and not job.failure
    if succeeded and not job.filename:
        return redirect(f"{job.next_url}?job={job.key}")
    ahead = RequestJob.objects.filter(caller=job.caller, done=False, pk__lt=job.pk).order_by("pk")
    # Visitors may share an address, so they are not given each other's keys.
    context = {"job": job, "ahead": ahead, "lists_ahead": is_account(job.caller), "has_worker": deferred.available()}
    response = render(request, "jobs/progress.html", context)
    if succeeded:
        response["Refresh"] = f"0; url={reverse('jobs:file', args=[key])}"
    elif not job.over:
        response["Refresh"] = REFRESH_SECONDS
    return response


@require_POST
def cancel(request: HttpRequest, key: str) -> HttpResponse:
    deferred.cancel(job := own_job(request, key))
    return redirect(job)


@require_safe
def file(request: HttpRequest, key: str) -> HttpResponseBase:
    job = own_job(request, key)
    if not job.filename or not job.over or job.failure:
        return redirect(job)
    downloads.DOWNLOADS.spend(client_address(request))
    return stored_file(job)

"""Getting the starter, and uploading a bot."""

from pathlib import PurePath

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.http import content_disposition_header

from accounts.models import User
from bots import access, versions
from bots.competitions import entries
from bots.models import HeldUpload, Version
from bots.views.forms import UploadForm
from league.views.shortcuts import errors_on_form, signed_in
from upcard_kit.arena.faults import EntryNeeded, FrameworkNeeded, PackageError
from upcard_kit.arena.packaging.archives import MAX_PACKED
from upcard_kit.arena.packaging.packages import Upload
from upcard_kit.starters import STARTERS, starter


def download_starter(request: HttpRequest) -> HttpResponse:
    if (language := request.GET.get("language", "python")) not in STARTERS:
        raise Http404
    headers = {"Content-Disposition": content_disposition_header(True, STARTERS[language])}
    return HttpResponse(starter(language), content_type="text/plain; charset=utf-8", headers=headers)


@login_required
def upload(request: HttpRequest) -> HttpResponse:
    user, leagues = signed_in(request), access.leagues_to_enter(request)
    usual = (
        entries.classes_of(user).last()
        or leagues.filter(students__user=user).last()
        or leagues.exclude(contest__admission__in=["code", "roster"]).first()
    )
    initial = {"league": usual.slug if usual else "", **request.GET.dict()}
    if "starter" in request.GET:
        initial.setdefault("name", f"{user.username[:28]}'s starter")
    form = UploadForm(request.POST or None, request.FILES or None, leagues=leagues, initial=initial)
    held, began = None, timezone.now()
    if form.is_valid():
        held = _gather(request, user, form)
        with errors_on_form(form):
            try:
                version = _submit(user, form, held)
            except PackageError as error:
                form.add_error(None, str(error))
                if isinstance(error, EntryNeeded):
                    form.ask_entry(error.choices)
                elif isinstance(error, FrameworkNeeded):
                    form.ask_framework()
                else:
                    held = None
            else:
                user.held_uploads.all().delete()
                if version.uploaded_at < began:
                    messages.info(request, f"These are the same files as {version}, so there is no new version.")
                return redirect(version)
    if held and held.data and len(held.data) <= MAX_PACKED:
        user.held_uploads.exclude(pk=held.pk or 0).delete()
        held.save()
        form.data = {**request.POST.dict(), "held": held.pk}
    else:
        held = None
    context = {"form": form, "held": held, "starter": starter("python").decode()}
    return render(request, "bots/upload.html", context | {"hands_in": entries.classes_of(user).exists()})


def _gather(request: HttpRequest, user: User, form: UploadForm) -> HeldUpload:
    """Gather the files that have been sent so far. They are saved only if the form has to ask something."""
    given = form.cleaned_data
    if given["file"] or given["starter"]:
        name, data = (
            versions.read_upload(given["file"]) if given["file"] else Upload(STARTERS["python"], starter("python"))
        )
        held = HeldUpload(owner=user, filename=name, data=data)
    else:
        held = user.held_uploads.filter(pk=given["held"] or 0).first() or HeldUpload(owner=user, data=b"")
    if framework := request.FILES.get("framework"):
        held.framework_filename, held.framework = versions.read_upload(framework)
    return held


def _submit(user: User, form: UploadForm, held: HeldUpload) -> Version:
    if not held.data:
        raise PackageError("Choose your bot's file.")
    given = form.cleaned_data
    return versions.submit_bot(
        user,
        given["name"] or PurePath(held.filename).stem[:40],
        Upload(held.filename, bytes(held.data)),
        league=given["league"],
        entry="" if given["file"] else given["entry"],
        framework=Upload(held.framework_filename, bytes(held.framework)) if held.framework else None,
    )

"""The page on which a student joins a contest, and their teacher's page about them."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import ValidationError
from django.forms import model_to_dict
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from accounts import identities
from accounts.models import User
from bots.competitions.enrolment import Details
from bots.courses import roster
from bots.models import Contest, Student
from bots.views.forms import JoinForm, MergeForm, StudentForm
from core.http import client_address
from core.models import unsuspended
from core.ratelimit import RateLimit
from league import access
from league.links import WRONG_CODES
from league.views.shortcuts import errors_on_form

GUESSES = RateLimit("tries at finding your place on a roster", 20, 3600)
HANDING_IN = (
    "The contest's organisers and their assistants will get the source of the bots that you enter in it, and so will "
    "any team that they put you in. They keep what has played in its events and assignments, with your name and "
    "grades, even if you retire the bot or delete your account."
)


def join(request: HttpRequest) -> HttpResponse:
    form = JoinForm(request.POST or None, initial=request.GET.dict())
    context = {"title": "Join a contest", "form": form, "button": "Join", "lede": HANDING_IN}
    if not isinstance(user := request.user, User):
        return render(request, "bots/join.html", context)
    address = identities.verified_address(user)
    if "by_address" in request.POST and (taken := roster.take_places(user, address)):
        return _joined(request, *taken)
    if form.is_valid():
        WRONG_CODES.check(client_address(request))
        given = form.cleaned_data
        if given["who"]:
            GUESSES.spend(user.pk)
        try:
            return _joined(request, roster.join(user, given["code"], None if given["unlisted"] else given["who"]))
        except roster.WhoAreYou as question:
            form.ask_who(question)
        except ValidationError as error:
            WRONG_CODES.spend(client_address(request))
            form.add_error("code", error)
    context["places"] = roster.places_for(user, address)
    context["joined"] = user.studies.filter(unsuspended("league"), hands_in=True).select_related("league")
    return render(request, "bots/join.html", context)


def _joined(request: HttpRequest, *places: Student) -> HttpResponse:
    for place in places:
        doubt = "" if place.self_made else " If that is not you, join again with your own code, or tell your teacher."
        messages.success(request, f"You have joined {place.league} as {place}.{doubt}")
    return redirect(f"{reverse('bots:upload')}?league={places[-1].league.slug}")


@login_required
def student(request: HttpRequest, pk: int) -> HttpResponse:
    shown = get_object_or_404(Student.objects.enrolled().filter(league__in=access.leagues(request)), pk=pk)
    access.require_organiser(request, shown.league)
    contest, action = Contest.of(shown.league), request.POST.get("action")
    form = StudentForm(None if action == "merge" else request.POST or None, initial=model_to_dict(shown))
    merge = MergeForm(request.POST if action == "merge" else None, student=shown)
    if merge.is_valid():
        with errors_on_form(merge):
            kept = roster.merge(shown, merge.cleaned_data["other"])
            messages.success(request, f"The two rows are now one: {kept.label}.")
            return redirect(contest)
    with errors_on_form(form):
        if action == "reissue":
            roster.reissue(shown)
            messages.success(request, f"The new code for {shown} is {shown.code}.")
            return redirect(contest)
        if action == "remove":
            roster.remove(shown)
            messages.success(request, f"{shown} is off the roster.")
            return redirect(contest)
        if form.is_valid():
            roster.correct(shown, Details(**form.cleaned_data))
            messages.success(request, f"The details of {shown} are saved.")
            return redirect(contest)
    context = {"title": shown.name, "student": shown, "form": form, "merge": merge, "button": "Save", "back": contest}
    return render(request, "bots/student.html", context)

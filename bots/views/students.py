"""The page on which a student joins a contest, and their teacher's page about them."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import ValidationError
from django.forms import model_to_dict
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from bots.competitions.enrolment import Details
from bots.courses import roster
from bots.models import Contest, Student
from bots.views.forms import JoinForm, StudentForm
from core.http import client_address
from league import access
from league.links import WRONG_CODES
from league.views.shortcuts import errors_on_form, signed_in

HANDING_IN = (
    "The contest's organisers will get the source of the bots that you enter in it. They keep what has played in "
    "its events, with your name and grades, even if you retire the bot or delete your account."
)


def join(request: HttpRequest) -> HttpResponse:
    form = JoinForm(request.POST or None, initial=request.GET.dict())
    if request.user.is_authenticated and form.is_valid():
        WRONG_CODES.check(client_address(request))
        try:
            place = roster.join(signed_in(request), form.cleaned_data["code"])
        except ValidationError as error:
            WRONG_CODES.spend(client_address(request))
            form.add_error("code", error)
        else:
            doubt = "" if place.self_made else " If that is not you, join again with your own code."
            messages.success(request, f"You have joined {place.league} as {place}.{doubt}")
            return redirect(f"{reverse('bots:upload')}?league={place.league.slug}")
    context = {"title": "Join a contest", "form": form, "button": "Join", "lede": HANDING_IN}
    return render(request, "bots/join.html", context)


@login_required
def student(request: HttpRequest, pk: int) -> HttpResponse:
    shown = get_object_or_404(Student.objects.enrolled().filter(league__in=access.leagues(request)), pk=pk)
    access.require_organiser(request, shown.league)
    contest, action = Contest.of(shown.league), request.POST.get("action")
    form = StudentForm(request.POST or None, initial=model_to_dict(shown))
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
            return redirect(contest)
    context = {"title": shown.name, "student": shown, "form": form, "button": "Save", "back": contest}
    return render(request, "bots/student.html", context)

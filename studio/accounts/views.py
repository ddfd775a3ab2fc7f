from django.contrib import auth
from django.contrib.auth import views as auth_views
from django.contrib.auth.forms import PasswordChangeForm
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.crypto import constant_time_compare

from studio.accounts.access import ANYONE, allow
from studio.accounts.first_admin import setup_token
from studio.accounts.forms import FirstAdminForm, PersonForm, SignInForm
from studio.accounts.models import Role, User
from studio.lib.web import Request, render_form, tell

sign_in = allow(get=ANYONE, post=ANYONE)(
    auth_views.LoginView.as_view(
        template_name="accounts/sign_in.html", form_class=SignInForm, extra_context={"is_new": setup_token}
    )
)
sign_out = allow(post=ANYONE)(auth_views.LogoutView.as_view())


@allow(get=ANYONE, post=ANYONE)
@transaction.atomic
def set_up(request: Request, token: str) -> HttpResponse:
    expected = setup_token()
    if not expected or not constant_time_compare(token, expected):
        return render(request, "accounts/set_up.html", status=404)
    form = FirstAdminForm(request.POST or None, User(role=Role.ADMIN))
    if form.is_valid():
        auth.login(request, form.save())
        return redirect("suites")
    return render_form(request, "accounts/set_up.html", {"form": form})


@allow(get=Role.VIEWER, post=Role.VIEWER)
def change_password(request: Request) -> HttpResponse:
    form = PasswordChangeForm(request.user, request.POST or None)
    form.fields["new_password1"].help_text = "At least 10 characters."
    form.fields["new_password2"].help_text = ""
    if form.is_valid():
        auth.update_session_auth_hash(request, form.save())
        tell(request, "Your password is changed.")
        return redirect("suites")
    return render_form(request, "accounts/password.html", {"form": form})


@allow(get=Role.ADMIN)
def team(request: Request) -> HttpResponse:
    return render(request, "accounts/team.html", {"people": User.objects.all()})


@allow(get=Role.ADMIN, post=Role.ADMIN)
@transaction.atomic
def edit_person(request: Request, pk: int | None = None) -> HttpResponse:
    person = get_object_or_404(User, pk=pk) if pk else User(role=Role.AUTHOR)
    form = PersonForm(request.POST or None, person)
    if form.is_valid():
        if form.save() == request.user:
            request.user = person
            auth.update_session_auth_hash(request, person)
        tell(request, f"Saved {person.name}.")
        return redirect("team" if request.user.is_admin else "suites")
    return render_form(request, "accounts/person.html", {"form": form, "person": person})


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    cause = "This page is older than your sign-in. Load it again and retry."
    return render(request, "403.html", {"exception": cause}, status=403)

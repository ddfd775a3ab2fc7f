"""Ways into one's own account."""

import threading
from datetime import timedelta

from django.conf import settings
from django.contrib import auth
from django.contrib.auth import views as auth_views
from django.db import transaction
from django.forms import Form
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.crypto import constant_time_compare

from studio.accounts.access import ANYONE, allow
from studio.accounts.audit import Topic, record
from studio.accounts.first_admin import setup_token
from studio.accounts.forms import (
    ChangePasswordForm,
    EmailForm,
    FirstAdminForm,
    JoiningForm,
    NewPasswordForm,
    SignInForm,
)
from studio.accounts.links import issue_link, mail_link, studio_address, working_links
from studio.accounts.models import Link, Role, User
from studio.accounts.people import set_password
from studio.accounts.throttling import client_address, forgive
from studio.accounts.tokens import revoke
from studio.lib.text import count
from studio.lib.web import Request, nothing_new, render_form, tell, warn, word

BETWEEN_MAILS = timedelta(minutes=5)


class _SignIn(auth_views.LoginView):
    template_name = "accounts/sign_in.html"
    form_class = SignInForm
    extra_context = {"is_new": setup_token}

    def form_valid(self, form: SignInForm) -> HttpResponse:  # type: ignore[override]
        response = super().form_valid(form)
        record(Topic.SIGN_INS, "signed in from {}", client_address(self.request))
        return response


sign_in = allow(get=ANYONE, post=ANYONE)(_SignIn.as_view())
sign_out = allow(post=ANYONE)(auth_views.LogoutView.as_view())


@allow(get=Role.VIEWER)
def signed_in(request: Request) -> HttpResponse:
    """A page asks before it posts a plain form, which would lose what was typed if it were refused."""
    return nothing_new()


def _chosen(request: Request) -> QueryDict | None:
    """None while the page has only posted its link's secret."""
    return request.POST if word(request, "chosen") else None


def _ask(request: Request, template: str, form: Form, **more: object) -> HttpResponse:
    context = {"form": form, "secret": request.POST.get("secret"), **more}
    return (render_form if form.is_bound else render)(request, template, context)


def _admit(request: Request, person: User, password: str, deed: str) -> HttpResponse:
    """Signs them in, whatever wrong guesses were made at their password."""
    set_password(person, password)
    forgive(request, person.email)
    auth.login(request, person)
    record(Topic.PEOPLE, deed)
    # A reset is how an account is taken back, and whoever had it may have made one.
    for token in (tokens := list(person.tokens.all())):
        revoke(token)
    if tokens:
        warn(request, f"The reset revoked your {count(len(tokens), 'API token')}. Make new ones for your pipelines.")
    return redirect("suites")


@allow(get=ANYONE, post=ANYONE)
@transaction.atomic
def set_up(request: Request) -> HttpResponse:
    """Its secret comes as that of `welcome` does."""
    if request.method != "POST":
        return render(request, "accounts/set_up.html")
    secret, expected = request.POST.get("secret", ""), setup_token()
    if not expected or not constant_time_compare(secret, expected):
        return render(request, "accounts/set_up.html", {"is_dead": True}, status=404)
    form = FirstAdminForm(_chosen(request))
    if not form.is_valid():
        return _ask(request, "accounts/set_up.html", form)
    password = form.cleaned_data.pop("password")
    admin = User.objects.create(role=Role.ADMIN, **form.cleaned_data)
    return _admit(request, admin, password, "became the first admin")


@allow(get=ANYONE, post=ANYONE)
def welcome(request: Request) -> HttpResponse:
    """The page posts the secret from the link's fragment. Only choosing a password uses the link up."""
    if request.method != "POST":
        return render(request, "accounts/welcome.html")
    secret = request.POST.get("secret", "")
    if link := working_links(secret).first():
        form = (NewPasswordForm if link.person else JoiningForm)(_chosen(request))
        if not form.is_valid():
            return _ask(request, "accounts/welcome.html", form, link=link)
        with transaction.atomic():
            # The person before the link, as a deactivation locks them.
            person = User.objects.select_for_update(no_key=True).filter(email=link.email).first()
            if person == link.person and working_links(secret).delete()[0]:
                deed = "reset their password by a link" if person else f"joined as {Role(link.role).label}"
                person = person or User.objects.create(email=link.email, role=link.role, name=form.cleaned_data["name"])
                return _admit(request, person, form.cleaned_data["password"], deed)
    return render(request, "accounts/welcome.html", {"is_dead": True}, status=404)


@transaction.atomic
def _mail_reset(request: Request, email: str) -> None:
    person = User.objects.select_for_update(no_key=True).filter(email=email, is_active=True).first()
    if person and not person.links.filter(is_asked_for=True, created_at__gt=timezone.now() - BETWEEN_MAILS).exists():
        link = Link(person=person, email=email, is_asked_for=True)
        url = issue_link(link, studio_address(request.META["SERVER_PORT"]))
        record(Topic.SIGN_INS, "asked from {} for a password link to be mailed to {}", client_address(request), person)
        # Not waited for, or the time that the answer takes would tell who has an account.
        transaction.on_commit(threading.Thread(target=mail_link, args=(link, url), name="mail").start)


@allow(get=ANYONE, post=ANYONE)
def forgot_password(request: Request) -> HttpResponse:
    form = EmailForm(request.POST or None) if settings.CAN_SEND_MAIL else None
    if form and form.is_valid():
        _mail_reset(request, form.cleaned_data["email"])
        return render(request, "accounts/forgot_password.html", {"asked_for": form.cleaned_data["email"]})
    return render_form(request, "accounts/forgot_password.html", {"form": form})


@allow(get=Role.VIEWER, post=Role.VIEWER)
def change_password(request: Request) -> HttpResponse:
    form = ChangePasswordForm(request)
    if form.is_valid():
        set_password(request.user, form.cleaned_data["new_password1"])
        auth.update_session_auth_hash(request, request.user)
        record(Topic.PEOPLE, "changed their password")
        kept = " Your API tokens still work, until you revoke them." if request.user.tokens.exists() else ""
        tell(request, f"Your password is changed, and you are signed out everywhere else.{kept}")
        return redirect("suites")
    return render_form(request, "accounts/password.html", {"form": form})


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    cause = "This page is older than your sign-in. Load it again and retry."
    return render(request, "403.html", {"exception": cause}, status=403)

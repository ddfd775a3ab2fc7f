"""An admin's pages about people."""

from django.conf import settings
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from studio.accounts.access import allow
from studio.accounts.audit import Topic, record
from studio.accounts.forms import InvitationForm, PersonForm
from studio.accounts.links import issue_link, mail_link, studio_address
from studio.accounts.models import Link, Role, User
from studio.accounts.people import ONLY_ADMIN, is_only_admin, locked_person, update_person
from studio.lib.web import Request, render_form, tell, warn


@allow(get=Role.ADMIN)
def team(request: Request) -> HttpResponse:
    context = {"people": User.objects.all(), "links": Link.objects.select_related("person", "made_by")}
    return render(request, "accounts/team.html", context)


def _issue(request: Request, link: Link) -> str:
    link.made_by = request.user
    return issue_link(link, studio_address(request.META["SERVER_PORT"]))


def _hand_over(request: Request, link: Link, url: str) -> HttpResponse:
    """Shown in this answer, and not after a redirect, so that it never sits in a stored session."""
    context = {"link": link, "url": url, "is_local": not settings.PUBLIC_URL, "by_mail": settings.CAN_SEND_MAIL}
    return render(request, "accounts/link.html", context | {"fault": settings.CAN_SEND_MAIL and mail_link(link, url)})


@allow(get=Role.ADMIN, post=Role.ADMIN)
def invite(request: Request) -> HttpResponse:
    form = InvitationForm(request.POST or None)
    if not form.is_valid():
        return render_form(request, "accounts/invite.html", {"form": form, "by_mail": settings.CAN_SEND_MAIL})
    link = Link(**form.cleaned_data)
    with transaction.atomic():
        url = _issue(request, link)
        record(Topic.PEOPLE, "invited {} as {}", link.email, link.get_role_display())
    return _hand_over(request, link, url)


@allow(post=Role.ADMIN)
def reset_password(request: Request, pk: int) -> HttpResponse:
    with transaction.atomic():
        person = locked_person(pk)
        if not person.is_active:
            warn(request, f"{person.name} cannot sign in. Tick “Can sign in” first.")
            return redirect(person)
        link = Link(person=person, email=person.email)
        url = _issue(request, link)
        record(Topic.PEOPLE, "made a password link for {}", person)
    return _hand_over(request, link, url)


@allow(post=Role.ADMIN)
@transaction.atomic
def revoke_link(request: Request, pk: int) -> HttpResponse:
    link = get_object_or_404(Link, pk=pk)
    link.delete()
    record(Topic.PEOPLE, "revoked the {} for {}", "password link" if link.person else "invitation", link.email)
    tell(request, f"The link for {link.email} no longer works.")
    return redirect("team")


@allow(get=Role.ADMIN, post=Role.ADMIN)
@transaction.atomic
def edit_person(request: Request, pk: int) -> HttpResponse:
    person = locked_person(pk)
    form = PersonForm(request.POST or None, person)
    if not form.is_valid():
        return render_form(request, "accounts/person.html", {"form": form, "person": person})
    if form.has_changed():
        update_person(person, **form.cleaned_data)
    tell(request, f"Saved {person.name}.")
    return redirect("suites" if person == request.user and not person.is_admin else "team")


@allow(post=Role.ADMIN)
@transaction.atomic
def delete_person(request: Request, pk: int) -> HttpResponse:
    person = locked_person(pk)
    if is_only_admin(person):
        warn(request, ONLY_ADMIN)
        return redirect(person)
    record(Topic.PEOPLE, "deleted {} ({})", person.name, person.email)
    person.delete()
    tell(request, f"Deleted {person.name}. What they did is kept under their name.")
    return redirect("team")

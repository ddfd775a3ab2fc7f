from argparse import ArgumentParser
from typing import Any

from django.db import transaction

from studio.accounts.audit import Topic, record
from studio.accounts.forms import EmailForm
from studio.accounts.links import issue_link, studio_address
from studio.accounts.models import Link, Role, User
from studio.accounts.people import locked_person, update_person
from studio.lib.commands import StudioCommand, refuse


class Command(StudioCommand):
    help = "Prints a one-time link with which a person chooses a new password and is signed in."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email", metavar="EMAIL")
        parser.add_argument("--admin", action="store_true", help="make them an active admin, or invite them as one")
        parser.add_argument("--port", type=int, default=8000, help="the studio's port, if TURNPROOF_URL is not set")

    @transaction.atomic
    def handle(self, *args: Any, **options: Any) -> None:
        form = EmailForm(options)
        email = form.cleaned_data["email"] if form.is_valid() else refuse("That is not an email address.")
        person = User.objects.filter(email=email).first()
        if not options["admin"] and not (person and person.is_active):
            admins = ", ".join(User.objects.filter(role=Role.ADMIN, is_active=True).values_list("email", flat=True))
            refuse(f"Nobody can sign in as {email}. Give --admin to make them an admin. Admins: {admins or 'none'}.")
        if person and options["admin"]:
            update_person(locked_person(person.pk), name=person.name, email=email, role=Role.ADMIN, is_active=True)
        link = Link(person=person, email=email, role=Role.ADMIN)
        url = issue_link(link, studio_address(options["port"]))
        record(Topic.PEOPLE, "made a password link for {}" if person else "invited {} as Admin", person or email)
        self.stdout.write(f"This link works once, until {link.expires_at:%F %H:%M} UTC:\n  {url}")

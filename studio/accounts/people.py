"""Changes to who has access. Each is made in a transaction, on a person from `locked_person`."""

from django.db.models import Q
from django.shortcuts import get_object_or_404

from studio.accounts.audit import Topic, record
from studio.accounts.models import Link, Role, User

ONLY_ADMIN = "This is the only admin. Make someone else an admin first."


def locked_person(pk: int) -> User:
    """Locks the admins too, so that two requests cannot each count on the admin whom the other removes."""
    people = User.objects.select_for_update(no_key=True).filter(Q(role=Role.ADMIN, is_active=True) | Q(pk=pk))
    list(people.order_by("pk"))
    return get_object_or_404(people, pk=pk)


def is_only_admin(person: User) -> bool:
    return list(User.objects.filter(role=Role.ADMIN, is_active=True)[:2]) == [person]


def set_password(person: User, password: str) -> None:
    """Django ends the sessions that began under the old one."""
    person.set_password(password)
    person.save(update_fields=["password"])
    person.links.all().delete()


def update_person(person: User, *, name: str, email: str, role: int, is_active: bool) -> None:
    if name != person.name:
        record(Topic.PEOPLE, "renamed {} to {}", person, name)
    if email != person.email:
        record(Topic.PEOPLE, "changed the email address of {} from {} to {}", person, person.email, email)
        Link.objects.filter(email__in=[email, person.email]).delete()
    if role != person.role:
        record(Topic.PEOPLE, "changed the role of {} from {} to {}", person, Role(person.role).label, Role(role).label)
    if is_active != person.is_active:
        record(Topic.PEOPLE, "reactivated {}" if is_active else "deactivated {}", person)
    if person.is_active and not is_active:
        person.deactivations += 1
        person.tokens.all().delete()
        person.links.all().delete()
    person.name, person.email, person.role, person.is_active = name, email, role, is_active
    person.save()
    if not (is_active and person.is_admin):
        # With a link that they made and kept, they could come back as someone else.
        person.links_made.all().delete()

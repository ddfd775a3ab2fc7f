import getpass
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import timedelta
from functools import cache
from string import Formatter
from typing import Any, NamedTuple

from django.http import HttpRequest
from django.utils import timezone

from studio.accounts.models import AuditEntry, Channel, Topic, User
from studio.lib.text import shorten, storable

ONE_SITTING = timedelta(minutes=10)


@dataclass
class Actor:
    channel: Channel
    # Asked each time, since its person is known only once a password or a token has been checked.
    request: HttpRequest | None = None
    # Stands in the place of a person's, where there is none.
    name: str = ""
    # What the work so far has done is in the trail, or needs no entry.
    is_accounted_for: bool = False

    @property
    def person(self) -> User | None:
        user = getattr(self.request, "user", None)
        return user if isinstance(user, User) and user.pk else None

    @property
    def signature(self) -> dict[str, Any]:
        """The fields of a `Deed` of theirs."""
        person = self.person
        name = person.name if person else self.name[:200]
        return {"person_id": person and person.pk, "person_name": name, "channel": self.channel}


_actor: ContextVar[Actor] = ContextVar("actor")


@cache
def system_account() -> str:
    """The command line has no sign-in, so this is all that is known of who uses it."""
    try:
        account = getpass.getuser()
    except (KeyError, OSError):
        account = f"User {os.getuid()}"
    return storable(f"{account} on {socket.gethostname()}")


def current_actor() -> Actor:
    return _actor.get(None) or Actor(Channel.COMMAND_LINE, name=system_account())


@contextmanager
def acting_as(actor: Actor) -> Iterator[Actor]:
    earlier = _actor.set(actor)
    try:
        yield actor
    finally:
        _actor.reset(earlier)


class Named(NamedTuple):
    name: str
    url: str = ""


def _piece(thing: Any) -> list[str]:
    """Of a saved thing only the name is taken, so its settings and secrets cannot end up in the trail."""
    if isinstance(thing, str | int):
        thing = Named(str(thing))
    elif not isinstance(thing, Named):
        thing = Named(thing.name, thing.get_absolute_url() if thing.pk else "")
    return [shorten(storable(thing.name), 200), thing.url]


def record(topic: Topic, sentence: str, *things: Any, by: User | None = None, often: bool = False) -> None:
    """`sentence` follows the person's name, and each `{}` in it takes a text, a `Named` or a saved thing.

    Call it in the transaction that makes the change. Something done `often` gets one entry in a sitting.
    """
    actor, remaining = current_actor(), iter(things)
    actor.is_accounted_for = True
    pieces = []
    for words, gap, *_ in Formatter().parse(sentence):
        pieces += [[words, ""]] if gap is None else [[words, ""], _piece(next(remaining))]
    same = actor.signature | ({"person_id": by.pk, "person_name": by.name} if by else {}) | {"pieces": pieces}
    if not (often and AuditEntry.objects.filter(created_at__gt=timezone.now() - ONE_SITTING, **same).exists()):
        AuditEntry.objects.create(topic=topic, text="".join(words for words, _ in pieces), **same)

"""Names the actor of each request, and records one that changed something and did not say what."""

import re
from collections.abc import Callable
from typing import Any

from django.db import connection, transaction
from django.http import HttpResponse

from studio.accounts.audit.recording import Actor, acting_as, record
from studio.accounts.models import Channel, Topic
from studio.lib.transactions import awaiting_commit
from studio.lib.web import Request

# Sessions, sign-in attempts and a token's last use are no change to the studio.
_WRITE = re.compile(
    r'\s*(?!UPDATE "accounts_token")(INSERT( OR \w+)? INTO|UPDATE|DELETE FROM) (?!"django_session"|"axes_)', re.I
)


class _Writes:
    """Whether any was committed. A preview writes too, and rolls back."""

    committed = False

    def watch(self, execute: Callable[..., Any], sql: str, *more: Any) -> Any:
        result = execute(sql, *more)
        if _WRITE.match(sql) and not awaiting_commit(_Writes):
            transaction.on_commit(self)
        return result

    def __call__(self) -> None:
        self.committed = True


def _record_by_default(request: Request) -> None:
    """From the route's name and numbers alone: anything else in a request could be a secret."""
    assert request.resolver_match is not None
    route = request.resolver_match
    action = re.sub(r"[-_]", " ", route.url_name or route.func.__name__).capitalize()
    numbers = "".join(f", number {value}" for value in route.kwargs.values() if isinstance(value, int))
    record(Topic.OTHER, "used “{}”{}", action, numbers)


def audit_middleware(respond: Callable[[Request], HttpResponse]) -> Callable[[Request], HttpResponse]:
    def handle(request: Request) -> HttpResponse:
        channel = Channel.API if request.path.startswith("/api/") else Channel.BROWSER
        with acting_as(Actor(channel, request)) as actor:
            if request.method in ("GET", "HEAD"):
                return respond(request)
            writes = _Writes()
            with connection.execute_wrapper(writes.watch):
                response = respond(request)
            if writes.committed and not actor.is_accounted_for and request.resolver_match:
                _record_by_default(request)
            return response

    return handle

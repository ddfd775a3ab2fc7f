"""Every view names the role that it needs. One that names none is closed to everybody."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse, HttpResponseNotAllowed
from django.middleware.csrf import get_token
from django.utils.cache import add_never_cache_headers
from django.utils.deprecation import MiddlewareMixin

from studio.accounts.models import Role
from studio.lib.web import Request

V = TypeVar("V", bound=Callable[..., Any])
ANYONE = 0


@dataclass(frozen=True)
class Access:
    get: int | None
    post: int | None


def allow(*, get: int | None = None, post: int | None = None) -> Callable[[V], V]:
    """The lowest role for each method. A method left out is refused."""

    def mark(view: V) -> V:
        view.access = Access(get, post)  # type: ignore[attr-defined]
        return view

    return mark


def checks_tokens(view: V) -> V:
    """For the API's views, which check a token's role themselves and never look at a session."""
    view.checks_tokens = True  # type: ignore[attr-defined]
    return view


def demand(request: Request, role: int) -> None:
    if request.user.role < role:
        raise PermissionDenied(f"This needs the {Role(role).label} role, and yours is {Role(request.user.role).label}.")


class RoleMiddleware(MiddlewareMixin):
    def process_view(self, request: Request, view: Any, *_: Any) -> HttpResponse | None:
        if getattr(view, "checks_tokens", False):
            return None
        access: Access | None = getattr(view, "access", None)
        if access is None:
            raise PermissionDenied("This page is closed.")
        roles = {"GET": access.get, "HEAD": access.get, "POST": access.post}
        role = roles.get(request.method or "")
        if role is None:
            return HttpResponseNotAllowed([method for method in roles if roles[method] is not None])
        if role == ANYONE:
            return None
        # Pages send the token from its cookie, so every page makes sure that there is one.
        get_token(request)
        if not request.user.is_authenticated:
            # A redirect would throw away what was typed; the page shows a message instead.
            return HttpResponse(status=401) if request.htmx else redirect_to_login(request.get_full_path())
        demand(request, role)
        return None

    def process_response(self, request: Request, response: HttpResponse) -> HttpResponse:
        # One address may answer with a page or with a fragment, and the back button must not show a fragment.
        add_never_cache_headers(response)
        return response

"""Small things that many views need."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django_htmx.http import HttpResponseClientRedirect
from django_htmx.middleware import HtmxDetails

from studio.lib.text import storable

INVALID = 422
CONFLICT = 409


class Request(HttpRequest):
    """A request that has passed the middleware."""

    htmx: HtmxDetails
    user: Any


def parameters(request: HttpRequest) -> QueryDict:
    return request.POST if request.method == "POST" else request.GET


def submitted(request: HttpRequest) -> QueryDict | None:
    """A form's data. Unlike `request.POST or None`, it binds a form that was sent with nothing in it."""
    return request.POST if request.method == "POST" else None


def word(request: HttpRequest, name: str) -> str:
    return storable(parameters(request).get(name) or request.GET.get(name, "")).strip()


def _whole(text: str) -> int | None:
    return int(text) if text.isascii() and text.isdigit() and len(text) < 18 else None


def number(request: HttpRequest, name: str) -> int | None:
    return _whole(word(request, name))


def numbers(request: HttpRequest, name: str) -> list[int]:
    return [
        found for found in map(_whole, request.POST.getlist(name) or request.GET.getlist(name)) if found is not None
    ]


def tell(request: HttpRequest, text: str, *, undo: str = "") -> None:
    messages.success(request, text, extra_tags=undo)


def warn(request: HttpRequest, text: str) -> None:
    messages.error(request, text)


def go(request: Request, to: Any, *args: Any) -> HttpResponse:
    """A redirect that loads a whole page, from a plain form or from htmx."""
    response = redirect(to, *args)
    return HttpResponseClientRedirect(response["Location"]) if request.htmx else response


def render_form(request: HttpRequest, template: str, context: dict[str, Any]) -> HttpResponse:
    """A form that is shown again after a POST was refused."""
    return render(request, template, context, status=INVALID if request.method == "POST" else 200)


def page_or_part(request: Request, partial: str) -> str:
    """For htmx the partial, such as "runs/list.html#rows", and otherwise its whole page."""
    return partial if request.htmx else partial.partition("#")[0]


def nothing_new() -> HttpResponse:
    return HttpResponse(status=204)

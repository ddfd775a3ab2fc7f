from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, include, path
from django.views.decorators.csrf import csrf_exempt

from runs.api.errors import problem
from runs.api.root import api, reference
from studio.accounts.access import checks_tokens


def _nothing_here(request: HttpRequest, **_: Any) -> HttpResponse:
    return problem(404, f"The API has no {request.path}. Its operations are listed in /api/v1/openapi.json.")


def _in_json(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    @checks_tokens
    @csrf_exempt
    def answer(request: HttpRequest, **parts: Any) -> HttpResponse:
        response = view(request, **parts)
        if response.status_code == 405:
            return problem(405, f"This takes {response['Allow']}, and not {request.method}.", Allow=response["Allow"])
        return response

    return answer


patterns, _, namespace = api.urls
for pattern in patterns:
    assert isinstance(pattern, URLPattern)
    pattern.callback = _in_json(_nothing_here if pattern.name == "api-root" else pattern.callback)

urlpatterns = [
    path("api-reference/", reference, name="api-reference"),
    path("api/v1/", include((patterns, namespace))),
    path("api/<path:rest>", _in_json(_nothing_here)),
]

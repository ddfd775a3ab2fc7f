"""The API as a whole, and its documentation."""

from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import render
from ninja import NinjaAPI
from ninja.errors import HttpError, ValidationErrorContext

from runs.api import runs, suites
from runs.api.access import Operations, Token
from runs.api.errors import explain
from studio.accounts.access import allow
from studio.accounts.models import Role
from studio.lib.spec import problems
from studio.lib.web import INVALID, Request

_MOST_FAULTS = 20


class Api(NinjaAPI):
    def validation_error_from_error_contexts(self, error_contexts: list[ValidationErrorContext[Any]]) -> Any:
        """In the words that a suite file's faults get. A place starts with the name of the operation's argument."""
        faults = [
            f"{'.'.join(str(step) for step in place[1:] if step != '[key]') or self._name(context, place)}: {cause}"
            for context in error_contexts
            for place, cause in problems(context.pydantic_validation_error)
        ]
        return HttpError(INVALID, " ".join(faults[:_MOST_FAULTS]))

    @staticmethod
    def _name(context: ValidationErrorContext[Any], place: tuple[Any, ...]) -> str:
        return "The body" if context.model.__ninja_param_source__ == "body" or not place else str(place[0])


api = Api(
    title="Turnproof API",
    version="1",
    description="Import suites, start runs and read their results. An error is JSON with its cause in `detail`.",
    urls_namespace="api",
    openapi_url=None,
    # Closes whatever is added without a role.
    auth=Token(),
)
for kind in (Exception, Http404, HttpError):
    api.add_exception_handler(kind, explain)

about = Operations(tags=["About"])


@about.get("/openapi.json", response=dict[str, Any])
@allow(get=Role.VIEWER)
def read_schema(request: Request) -> dict[str, Any]:
    """This API, as OpenAPI."""
    return api.get_openapi_schema()


for router in (suites.router, runs.router, about):
    api.add_router("", router)


@allow(get=Role.VIEWER)
def reference(request: Request) -> HttpResponse:
    return render(request, "api/reference.html", {"schema": api.get_openapi_schema()})

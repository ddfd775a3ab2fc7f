"""Whatever goes wrong, the answer is JSON with the cause in `detail`."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.core.exceptions import PermissionDenied, SuspiciousOperation
from django.http import Http404, HttpRequest, JsonResponse
from django.http.multipartparser import MultiPartParserError
from ninja.errors import AuthenticationError, HttpError
from pydantic import BaseModel, Field

from runs.planning import CannotStartError
from studio.accounts.tokens import RefusedTokenError
from studio.exchange.source import FileError
from studio.lib.fields import UnreadableSecretError
from studio.lib.web import INVALID

logger = logging.getLogger(__name__)
_STATUSES: dict[type[Exception], int] = {
    SuspiciousOperation: 400,
    MultiPartParserError: 400,
    RefusedTokenError: 401,
    PermissionDenied: 403,
    Http404: 404,
    CannotStartError: INVALID,
    FileError: INVALID,
    UnreadableSecretError: INVALID,
}


class Problem(BaseModel):
    detail: str = Field(description="The cause, in words.")


def problem(status: int, cause: object, **headers: Any) -> JsonResponse:
    challenge = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
    return JsonResponse({"detail": str(cause)}, status=status, headers=challenge | headers)


def explain(request: HttpRequest, error: Any) -> JsonResponse:
    if isinstance(error, AuthenticationError):
        return problem(401, "This needs a token, in the header “Authorization: Bearer TOKEN”.")
    if isinstance(error, HttpError):
        is_unparsed = error.status_code == 400 and error.__cause__
        return problem(error.status_code, f"The body is not JSON: {error.__cause__}" if is_unparsed else error)
    for kind, status in _STATUSES.items():
        if isinstance(error, kind):
            return problem(status, error)
    logger.error("The API broke at %s", request.path, exc_info=error)
    return problem(500, "The studio broke while answering. Its log has the cause.")


@contextmanager
def looking_up() -> Iterator[None]:
    try:
        yield
    except LookupError as error:
        raise Http404(str(error)) from None

"""Every operation names its role with `@allow`, as views do. One that names none is closed to everybody."""

from collections.abc import Callable
from typing import Any

from ninja import Router
from ninja.errors import HttpError
from ninja.security import HttpBearer

from runs.api.errors import Problem
from studio.accounts.access import demand
from studio.accounts.models import Role, User
from studio.accounts.tokens import owner_of


class Token(HttpBearer):
    openapi_description = "Make one in the studio, under API tokens in the menu below your name."

    def __init__(self, role: int | None = None) -> None:
        super().__init__()
        self.role = role

    def authenticate(self, request: Any, token: str) -> User:
        request.user = owner = owner_of(token.strip())
        if self.role is None:
            raise HttpError(403, "This operation is closed.")
        demand(request, self.role)
        return owner


class Operations(Router):
    """Guards each operation with its role, and puts that and the shape of an error into its documentation."""

    def add_api_operation(self, path: str, methods: list[str], view_func: Callable[..., Any], **details: Any) -> None:
        [method] = methods
        role = getattr(getattr(view_func, "access", None), method.lower(), None)
        answers = details["response"] if isinstance(details["response"], dict) else {200: details["response"]}
        details |= {
            "auth": Token(role),
            "operation_id": view_func.__name__,
            "summary": view_func.__name__.replace("_", " ").capitalize(),
            "response": dict.fromkeys((400, 401, 403, 404, 422), Problem) | answers,
        }
        if role:
            text = " ".join((view_func.__doc__ or "").split())
            details["description"] = f"{text}\n\nNeeds the **{Role(role).label}** role, or a higher one.".strip()
        super().add_api_operation(path, methods, view_func, **details)

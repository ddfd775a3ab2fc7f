"""What goes into the sandbox and what comes out."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any

from studio.lib.conversation import Exchange


class SandboxError(Exception):
    """No answer. The message is a plain sentence, and leaves the line to `line`."""

    def __init__(self, message: str, *, line: int | None = None, printed: str = "") -> None:
        super().__init__(message)
        self.line = line
        self.printed = printed


class HelperError(SandboxError):
    """The sandbox itself broke, so the same input may work next time."""


class ScriptsOffError(SandboxError):
    """No script runs on this system until an admin agrees."""


class ServiceError(Exception):
    """An `llm_api` or `http` call broke. It ends the script, which cannot catch it."""


@dataclass
class HttpRequest:
    method: str
    url: str
    headers: dict[str, str] = field(default_factory=dict)
    body: bytes | None = None
    timeout: float | None = None


@dataclass
class HttpAnswer:
    status: int
    headers: dict[str, str]
    text: str
    url: str = ""


@dataclass
class ScriptContext:
    # The last exchange is this turn.
    conversation: list[Exchange]
    seeded_slots: dict[str, Any] = field(default_factory=dict)
    variables: dict[str, Any] = field(default_factory=dict)


@dataclass
class ScriptServices:
    """Served by the parent, so that the child holds no key. Either may raise ServiceError."""

    # (prompt, as_json) gives text or parsed JSON. None makes `llm_api` None.
    complete: Callable[[str, bool], Awaitable[Any]] | None
    fetch: Callable[[HttpRequest], Awaitable[HttpAnswer]]


@dataclass
class ScriptResult:
    passed: bool
    message: str
    printed: str


@dataclass(frozen=True)
class ScriptLimits:
    seconds: float = 10
    megabytes: int = 512
    llm_calls: int = 20
    http_calls: int = 20
    printed_characters: int = 50_000
    # A longer message is cut, since the verdict beside it is still true.
    message_characters: int = 4_000


@dataclass(frozen=True)
class Isolation:
    strong: bool
    description: str

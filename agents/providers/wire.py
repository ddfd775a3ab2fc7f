"""What a kind of provider has to do: send one request, and read its answer."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

from pydantic_core import to_json

from agents.providers.questions import Question
from studio.lib.http import Response
from studio.lib.model_apis import Ending

Body = dict[str, Any]


@dataclass
class Completion:
    text: str
    ending: Ending
    # Why it ended, in the server's words.
    reason: str
    model: str
    input_tokens: int
    output_tokens: int


class Wire(ABC):
    @abstractmethod
    def body(self, question: Question, model: str) -> Body: ...

    @abstractmethod
    async def send(self, body: Body) -> Response:
        """The response, whatever its status. Raises HttpError if none came."""

    @abstractmethod
    def read(self, data: Any) -> Completion:
        """Raises AttributeError, LookupError or TypeError on data of another shape."""

    @abstractmethod
    def adapt(self, body: Body, complaint: str) -> bool:
        """Learns from a refused request. True if the same question is worth asking in another form."""

    def warm_up(self) -> None:
        """Starts any slow preparation, without waiting for it."""
        return

    async def ready(self) -> None:
        return

    async def close(self) -> None:
        return


def encode(body: Body) -> bytes:
    return to_json(body)


def token_count(usage: Any, *names: str) -> int:
    """Some servers report no usage, which is no reason to lose an answer."""
    counts = (usage.get(name) for name in names) if isinstance(usage, dict) else ()
    return sum(count for count in counts if type(count) is int and count > 0)

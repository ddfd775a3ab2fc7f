"""What goes to a model, and what comes back."""

from dataclasses import dataclass
from typing import Any


@dataclass
class Question:
    system: str
    prompt: str
    schema: dict[str, Any] | None = None
    # None is the provider's own model.
    model: str | None = None
    temperature: float | None = None


@dataclass
class Answer:
    text: str
    model: str
    input_tokens: int
    output_tokens: int


class ModelError(Exception):
    """No whole answer came. `fatal` means that no later call can succeed. The message and `raw` are masked."""

    is_providers_fault = True

    def __init__(
        self, message: str, *, fatal: bool = False, raw: str = "", input_tokens: int = 0, output_tokens: int = 0
    ) -> None:
        super().__init__(message)
        self.fatal = fatal
        self.raw = raw
        self.input_tokens = input_tokens
        self.output_tokens = output_tokens

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    @property
    def fix(self) -> str:
        """The name of the page where it is put right, if there is one."""
        return "providers" if self.fatal and self.is_providers_fault else ""

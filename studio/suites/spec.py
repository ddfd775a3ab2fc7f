"""A test's and a turn's own settings. The suite document adds their conditions."""

from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, model_validator

from studio.lib.placeholders import MESSAGE, SAID, Fillable
from studio.lib.spec import AS_VALUE, FieldError, Flag, Id, Name, Spec, Text, Values, as_flag
from studio.suites.rows import CaseVariables, Rows

MOST_RETRIES = 10
MOST_REPEATS = 100
MOST_TURNS = 1000
MOST_CONDITIONS = 200

Retries = Annotated[int, Field(ge=0, le=MOST_RETRIES, strict=True), AS_VALUE]
Repeats = Annotated[int, Field(ge=1, le=MOST_REPEATS, strict=True), AS_VALUE]
Tags = Annotated[list[Name], AfterValidator(lambda tags: list(dict.fromkeys(tags)))]


class TurnSettings(Fillable):
    takes_variables = {"user": MESSAGE, "tool_results": SAID, "metadata": SAID}

    id: Id | None = None
    user: Annotated[Text, Field(max_length=100_000)]
    # The bot speaks first, and the turn has no message.
    greeting: Flag = False
    retries: Retries = 0
    tool_results: Values = {}
    # Sent with the message.
    metadata: Values = {}

    @model_validator(mode="before")
    @classmethod
    def _greeting_has_no_message(cls, data: Any) -> Any:
        return {"user": ""} | data if isinstance(data, dict) and as_flag(data.get("greeting")) is True else data

    @model_validator(mode="after")
    def _speaks_or_listens(self) -> Self:
        if self.greeting and self.user:
            raise FieldError("user", "A greeting turn has no message, since the bot speaks first.")
        return self

    @property
    def stimulus(self) -> Any:
        """All that the bot's reply depends on."""
        if self.metadata:
            return [self.user, self.greeting, self.tool_results, self.metadata]
        return [self.user, self.greeting, self.tool_results] if self.greeting or self.tool_results else self.user


class Lost(Spec):
    """A check that an import could not carry over whole."""

    file: Text
    line: Annotated[int | None, Field(ge=1, strict=True), AS_VALUE] = None
    reason: Text


class CaseSettings(Fillable):
    takes_variables = {"slots": SAID}

    id: Id | None = None
    name: Name
    tags: Tags = []
    retries: Retries = 0
    keep_going: Flag = False
    repeat: Repeats = 1
    # All of them, unless it is set.
    must_pass: Annotated[int | None, Field(ge=1, strict=True), AS_VALUE] = None
    slots: Values = {}
    variables: CaseVariables = {}
    # It is played once for each.
    rows: Rows | None = None
    lost: list[Lost] = []

    @model_validator(mode="after")
    def _can_pass(self) -> Self:
        if self.must_pass and self.must_pass > self.repeat:
            raise FieldError("must_pass", f"It cannot be more than the number of repeats, which is {self.repeat}.")
        return self

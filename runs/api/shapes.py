"""What the API takes and gives."""

from datetime import datetime
from typing import Annotated, Any, Literal

from django.conf import settings
from django.http import HttpRequest
from pydantic import BaseModel, ConfigDict, Field

from runs.labels import Labels
from runs.models import Run
from studio.lib.spec import Name
from studio.suites.models import Suite

Verdict = Literal["passed", "failed", "error"]


def link(request: HttpRequest, page: Run | Suite) -> str:
    path = page.get_absolute_url()
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)


class Given(BaseModel):
    # A mistyped key would otherwise run other tests than were meant, or on another bot.
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


class RunOptions(Given):
    reuse: bool = Field(False, description="Reuse a model's verdict on an identical request.")
    max_calls: int | None = Field(None, ge=0, le=10**9, description="Stop after this many model calls.")
    max_cost: float | None = Field(None, ge=0, description="Stop once the models have cost this many dollars.")


class RunOrder(Given):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"suite": "Flight support (sample)", "tags": ["smoke"], "labels": {"commit": "abc123"}}]
        }
    )

    suite: Name = Field(description="Its name or id.")
    tags: list[Name] = Field([], max_length=200, description="Only tests with any of these.")
    bot: Name | None = Field(None, description="A saved bot to use instead of the suite's own.")
    bot_url: Annotated[str, Field(max_length=4000)] | None = Field(None, description="Another address for the bot.")
    options: RunOptions = RunOptions()
    labels: Labels = Field({}, description="What is tested, such as a commit or a build.")


class RunState(BaseModel):
    id: int
    url: str = Field(description="Its page in the studio.")
    outcome: Literal["running", "passed", "failed", "error"]
    suite: str
    bot: str
    extent: str = Field(description="Which of the suite's tests it runs.")
    labels: dict[str, str]
    started_by: str
    started: datetime
    finished: datetime | None
    total: int
    passed: int
    failed: int
    errors: int
    flaky: int
    overruled: int
    tokens: int
    model_calls: int
    cost: float
    stop_reason: str = Field(description="Why it was cut short or ran nothing, if so.")
    has_worker: bool = Field(description="False while it waits because no worker is alive.")


class ConditionResult(BaseModel, extra="allow"):
    outcome: str
    message: str
    condition: str


class TurnResult(BaseModel, extra="allow"):
    user: str
    replies: list[str]
    outcome: str
    conditions: list[ConditionResult]


class TestResult(BaseModel, extra="allow"):
    """An entry of `tests` in the JSON report."""

    name: str
    outcome: Verdict
    flaky: bool
    message: str
    turns: list[TurnResult]


class SuiteEntry(BaseModel):
    id: str
    name: str
    url: str = Field(description="Its page in the studio.")
    bot: str | None
    tests: int


class Imported(BaseModel, extra="allow"):
    """The report of `turnproof import --json`."""

    saved: bool
    tests: int
    turns: int
    conditions: int
    added: list[dict[str, Any]]
    changed: list[dict[str, Any]]
    skipped: list[dict[str, Any]] = Field(description="The `file`, `line` and `reason` of all that was left out.")


class NotImported(Imported):
    detail: str


def file_of(*media_types: str) -> dict[str, Any]:
    """Documents an answer that is a file."""
    return {"responses": {200: {"description": "OK", "content": {kind.partition(";")[0]: {} for kind in media_types}}}}

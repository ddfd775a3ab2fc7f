"""What `turnproof run` prints."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from runs.ending import STOPPED_EARLY
from runs.models import Run
from runs.reports.data import test_reports, troubles
from studio.lib.conversation import Outcome
from studio.lib.text import printable, quoted

MOST_LISTED = 100
_LONGEST_LINE = 400
# GitHub Actions and Azure Pipelines obey these in a job's output, even if a bot or a judge wrote them.
_CI_COMMAND = re.compile(r"^\s*:(?=:)|#(?=#(?:vso)?\[)")


@contextmanager
def progress_bar(total: int) -> Iterator[Callable[[int, int, int], None] | None]:
    """On a terminal, gives a function to call with the counts of passed, failed and errors."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich import console, progress

    columns: list[str | progress.ProgressColumn] = [
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        "{task.description}",
    ]
    with progress.Progress(*columns, console=console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=total)

        def show(passed: int, failed: int, errors: int) -> None:
            bar.update(task, completed=passed + failed + errors, description=f"{failed} failed, {errors} errors")

        yield show


def _summary_lines(run: Run) -> Iterator[str]:
    troubled = run.results.filter(status__in=[Outcome.FAILED, Outcome.ERROR]).order_by("-status", "position")
    if run.stop_reason:
        cause = run.stop_reason.removeprefix(STOPPED_EARLY)
        troubled = troubled.exclude(status=Outcome.ERROR, message__endswith=cause)
    for test in test_reports(run, troubled[:MOST_LISTED], brief=True):
        yield f"{test['outcome'].upper():<6} {test['name']}"
        if "row" in test:
            yield "       " + ", ".join(f"{name}: {quoted(value)}" for name, value in test["row"].items())
        yield from (f"       {line}" for trouble in troubles(test) for line in trouble.split("\n"))
    if (more := troubled.count() - MOST_LISTED) > 0:
        yield f"… and {more} more. --json and --junit list them all."
    yield from (f"FLAKY  {name}" for name in run.results.filter(flaky=True).values_list("name", flat=True))
    if run.stop_reason:
        yield run.stop_reason


def summary(run: Run) -> str:
    lines = (line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]}…" for line in _summary_lines(run))
    shown = (_CI_COMMAND.sub(r"\g<0> ", printable(line)) for line in lines)
    return "\n".join([*shown, f"{run.passed} passed, {run.failed} failed, {run.errors} errors"])

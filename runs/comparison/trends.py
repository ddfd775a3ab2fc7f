"""A suite's pass rate, reply time and cost over its runs, as points to draw."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from runs.comparison.baselines import whole_runs
from runs.models import Run
from runs.review.originals import as_it_was
from studio.bots.models import Bot
from studio.lib.tags import dollars, duration
from studio.lib.text import count
from studio.suites.models import Suite

MOST_RUNS = 30
# The area for points, in the units of the picture in comparison/trends.html.
LEFT, RIGHT, TOP, BOTTOM = 58, 312, 10, 70


class Reading(NamedTuple):
    value: float
    words: str
    # The true value may be higher.
    is_partial: bool = False


class Point(NamedTuple):
    run: Run
    x: float
    y: float
    reading: Reading


@dataclass
class Plot:
    title: str
    points: list[Point]
    top: str
    # An SVG path, which is broken at a run that has no reading.
    line: str
    # What a hollow point means.
    partial: str = ""
    note: str = ""

    @property
    def has_partial(self) -> bool:
        return any(point.reading.is_partial for point in self.points)


def _percent(share: float) -> str:
    """Never rounded to all or none."""
    return f"{share:.0%}" if share in (0, 1) else f"{min(0.99, max(0.01, share)):.0%}"


def _pass_rate(run: Run) -> Reading | None:
    if not run.passed and not run.failed:
        return None
    words = f"{_percent(run.passed / run.total)} ({run.passed:,} of {run.total:,})"
    unchecked = f", {run.errors:,} not checked" if run.errors else ""
    overruled = f", {as_it_was(run).passed:,} before overruling" if run.overruled else ""
    return Reading(run.passed / run.total, words + overruled + unchecked, bool(run.errors))


def _reply_time(run: Run) -> Reading | None:
    return Reading(mean := run.reply_seconds / run.replies, duration(mean)) if run.replies else None


def _cost(run: Run) -> Reading | None:
    if run.unpriced and not run.cost:
        return None
    return Reading(run.cost, f"{'over ' if run.unpriced else ''}{dollars(run.cost)}", bool(run.unpriced))


def _plot(
    title: str, runs: list[Run], read: Callable[[Run], Reading | None], spell: Callable[[float], str], top: float = 0
) -> Plot:
    readings = [read(run) for run in runs]
    top = top or max((reading.value for reading in readings if reading), default=0)
    points, line = [], []
    for n, (run, reading) in enumerate(zip(runs, readings, strict=True)):
        if reading:
            x = round(LEFT + (RIGHT - LEFT) * n / (len(runs) - 1), 1)
            y = round(BOTTOM - (BOTTOM - TOP) * reading.value / (top or 1), 1)
            points.append(Point(run, x, y, reading))
            line.append(f"{'L' if n and readings[n - 1] else 'M'}{x} {y}")
    return Plot(title, points, spell(top) if top else "", "".join(line))


def _spending(runs: list[Run]) -> Plot:
    if any(run.cost for run in runs) or not any(run.unpriced for run in runs):
        plot = _plot("Cost of a run", runs, _cost, dollars)
        plot.partial = "some models had no price"
    else:
        plot = _plot(
            "Tokens in a run", runs, lambda run: Reading(run.tokens, count(run.tokens, "token")), "{:,}".format
        )
        plot.note = "To see the cost, an admin enters prices under Models."
    return plot


def recent_runs(suite: Suite, bot: Bot) -> list[Run]:
    """The oldest first."""
    return list(whole_runs().filter(suite=suite, bot=bot)[:MOST_RUNS])[::-1]


def plots(runs: list[Run]) -> list[Plot]:
    """It takes two runs or more."""
    passes = _plot("Pass rate", runs, _pass_rate, _percent, top=1)
    passes.partial = "some tests could not be checked"
    # The axis reaches a millisecond at least, since "under 1 ms" is no mark on a scale.
    slowest = max([0.001, *(reading.value for reading in map(_reply_time, runs) if reading)])
    spending = [_spending(runs)] if any(run.model_calls for run in runs) else []
    return [passes, _plot("Average reply time", runs, _reply_time, duration, top=slowest), *spending]

"""The run report beside its baseline, for the reports that people read."""

from collections.abc import Iterator
from typing import Any

from django.conf import settings

from runs.comparison.baselines import choose
from runs.comparison.listing import tally
from runs.comparison.pairing import TITLES, Pair, pair_up
from runs.models import Run
from runs.reports.data import run_report, test_reports
from runs.reports.wording import counts, named
from studio.lib.text import count


class Reading:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.report = run_report(run)
        self.choice = choose(run, "", None)
        pairs = pair_up(self.choice)
        self.changes = tally(pairs) if self.choice.other else []
        self._pairs = {pair.row.pk: pair for pair in pairs}

    @property
    def link(self) -> str:
        return f"{settings.PUBLIC_URL}{self.run.get_absolute_url()}" if settings.PUBLIC_URL else ""

    @property
    def facts(self) -> list[tuple[str, str]]:
        run, report = self.run, self.report
        facts = {
            "Suite": run.suite_name,
            "Bot": run.bot_name,
            "Tests": run.extent,
            "Labels": ", ".join(named(run.labels)),
            "Started": f"{run.created_at:%F %H:%M} UTC",
            "Started by": run.started_by_name,
            "Models": report["tokens"] and f"{count(run.model_calls, 'call')}, {count(run.tokens, 'token')}",
        }
        return [(label, value) for label, value in facts.items() if value]

    @property
    def warning(self) -> str:
        """Why the run says less than it seems to."""
        if not self.run.finished_at:
            return "The run has not finished. Its unfinished tests count as errors here."
        return self.run.stop_reason or ("" if self.run.total else "The run had no test, so nothing was checked.")

    @property
    def before_overruling(self) -> str:
        if not (was := self.report.get("original")):
            return ""
        tests = count(self.run.overruled, "test")
        return f"Verdicts were overruled in {tests}. The original outcome was {was['outcome']}: {counts(was)}."

    @property
    def comparison(self) -> str:
        """Or "" for a run with no test, which has nothing to compare."""
        if not self.run.total:
            return ""
        if not (other := self.choice.other):
            return "There is no earlier run to compare with."
        changes = ", ".join(f"{size:,} {title.lower()}" for _, title, size in self.changes)
        unchanged = "nothing has failed or recovered" + ("" if self.run.finished_at else " so far")
        return f"Compared with run {other.pk}, {self.choice.reason}: {changes or unchanged}."

    @property
    def groups(self) -> dict[str, list[Pair]]:
        """Those that have a test, the most pressing first."""
        groups: dict[str, list[Pair]] = {key: [] for key in TITLES}
        for pair in self._pairs.values():
            groups[pair.group].append(pair)
        return {key: pairs for key, pairs in groups.items() if pairs}

    def tests(self, only: list[int] | None = None) -> Iterator[dict[str, Any]]:
        results = self.run.results.all() if only is None else self.run.results.filter(pk__in=only)
        for test in test_reports(self.run, results):
            group = self._pairs[test["result"]].group
            yield test | {"group": group, "change": TITLES[group] if self.choice.other else ""}

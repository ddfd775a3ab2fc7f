from collections.abc import Sequence
from typing import Any

from studio.accounts.audit import Topic, record
from studio.lib.text import count
from studio.suites.models import Case

MOST_NAMED = 5


def record_cases(verb: str, cases: Sequence[Case], rest: str, *things: Any, often: bool = False) -> None:
    """One entry for any number of tests, which names the first few."""
    named = cases[:MOST_NAMED]
    names = ", ".join("{}" for _ in named) + (", …" if cases[MOST_NAMED:] else "")
    if cases:
        which = "the test {}" if len(cases) == 1 else f"{count(len(cases), 'test')} ({names})"
        record(Topic.TESTS, f"{verb} {which} {rest}", *named, *things, often=often)

"""A run in Markdown, short enough for a comment on a pull request."""

import re
from collections.abc import Iterator
from typing import Any

from runs.comparison.pairing import TITLES
from runs.models import Run
from runs.reports.data import troubles
from runs.reports.reading import Reading
from runs.reports.turns import messages_in
from runs.reports.wording import counts, named, one_line
from studio.lib.conversation import Outcome

# GitHub takes 65,536 characters. The rest is left for whatever a pipeline adds.
MOST_BYTES = 60_000
MOST_LISTED = 50
_MOST_DETAILS, _MOST_MESSAGES = 8, 3
_SIGNS = {"passed": "✅", "failed": "❌", "error": "⚠️"}
_UNLISTED = ("passed", "running", "waiting")


def literal(text: str, length: int = 300) -> str:
    """A code span, the one place where neither markup nor mentions, issue numbers, addresses or emoji names act."""
    line = one_line(text, length) or " "
    fence = "`" * (max(map(len, re.findall("`+", line)), default=0) + 1)
    return f"{fence} {line} {fence}" if len(fence) > 1 or line != line.strip() else f"`{line}`"


def _entry(test: dict[str, Any], details: list[str]) -> str:
    if len(details) > _MOST_DETAILS:
        details = [*details[:_MOST_DETAILS], f"… and {len(details) - _MOST_DETAILS} more"]
    values = f" with {literal(', '.join(named(test['row'])))}" if test.get("row") else ""
    return "\n  - ".join([f"- {literal(test['name'], 220)}{values}", *details])


def _reasons(test: dict[str, Any]) -> list[str]:
    if test["outcome"] == Outcome.PASSED:
        return []
    turn = next((turn for turn in test["turns"] if turn["outcome"] == test["outcome"] and turn["replies"]), None)
    last = messages_in(turn)[-_MOST_MESSAGES:] if turn else []
    said = [f"User: {literal(message['user'])} Bot: {literal(' '.join(message['replies']))}" for message in last]
    return said + [literal(line.replace("\n  ", " → ", 1), 500) for line in troubles(test)]


def _overrulings(test: dict[str, Any]) -> list[str]:
    return [
        f"Turn {o['turn']}, {literal(o['condition'])}: {literal(o['author'])} overruled this "
        f"from {o['original_outcome']} to {o['outcome']}: {literal(o['reason'], 2000)}"
        for o in test["overrulings"]
    ]


def _sections(reading: Reading) -> Iterator[tuple[str, int, list[str]]]:
    """Each with its title, its number of tests and the entries of the first ones."""
    for key, pairs in reading.groups.items():
        if key == "removed":
            yield TITLES[key], len(pairs), [_entry({"name": pair.row.name}, []) for pair in pairs[:MOST_LISTED]]
        elif key not in _UNLISTED:
            tests = reading.tests([pair.row.pk for pair in pairs[:MOST_LISTED]])
            yield TITLES[key], len(pairs), [_entry(test, _reasons(test)) for test in tests]
    if reading.run.overruled:
        overruled = reading.run.results.exclude(original_status="").values_list("pk", flat=True)
        tests = reading.tests(list(overruled[:MOST_LISTED]))
        yield "Overruled", reading.run.overruled, [_entry(test, _overrulings(test)) for test in tests]


def _fitted(title: str, size: int, entries: list[str], room: int) -> str:
    lines = [f"### {title} ({size:,})", ""]
    # For the heading and the last line.
    room -= 150
    for entry in entries:
        if (room := room - len(entry.encode()) - 1) < 0:
            break
        lines.append(entry)
    if more := size - len(lines[2:]):
        lines.append(f"- … and {more:,} more, in the full report")
    return "\n".join(lines)


def _top(reading: Reading) -> list[str]:
    run, outcome = reading.run, reading.report["outcome"]
    name = f"[Run {run.pk}](<{reading.link}>)" if reading.link else f"Run {run.pk}"
    facts = (f"{label}: {literal(value)}" for label, value in reading.facts if label != "Suite")
    paragraphs = [
        f"## {_SIGNS[outcome]} {outcome.title()}: {literal(run.suite_name)}",
        f"**{counts(reading.report)}** in {name}",
        " · ".join(facts),
        reading.warning and f"> {literal(reading.warning, 500)}",
        reading.comparison,
        reading.before_overruling,
    ]
    return list(filter(None, paragraphs))


def as_markdown(run: Run) -> bytes:
    reading = Reading(run)
    parts, sections = _top(reading), list(_sections(reading))
    room = MOST_BYTES - len("\n\n".join(parts).encode())
    # The shortest go first and leave what they do not need, so that a long section cannot crowd another out.
    written = {}
    for done, section in enumerate(sorted(sections, key=lambda section: len("".join(section[2]).encode()))):
        written[section[0]] = _fitted(*section, room // (len(sections) - done))
        room -= len(written[section[0]].encode()) + 2
    return "\n\n".join([*parts, *(written[title] for title, _, _ in sections)]).encode() + b"\n"

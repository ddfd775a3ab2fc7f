"""A run as rows, for CSV and XLSX."""

from collections.abc import Iterator
from typing import Any

from runs.reports.data import troubles
from runs.reports.wording import named
from studio.lib.conversation import Outcome
from studio.lib.text import write_cell

# Text that came from outside is always `str`, and only our own figures are numbers.
Row = dict[str, str | int | float]

# Headings, and their widths in characters.
_TEST = {
    "Test": 32,
    "Test outcome": 14,
    "Original test outcome": 14,
    "Compared with baseline": 18,
    "Tags": 14,
    "Row values": 22,
}
TEST_COLUMNS = _TEST | {"Why": 80, "Flaky": 8, "Attempts": 11}
CONDITION_COLUMNS = _TEST | {
    "Turn": 8,
    "Step": 8,
    "User": 36,
    "Bot": 48,
    "Condition": 36,
    "Outcome": 11,
    "Reason": 48,
    "Quote": 28,
    "Expected": 24,
    "Actual": 24,
    "Original outcome": 11,
    "Overruled by": 16,
    "Reason for overruling": 32,
    "Bot also sent": 24,
    "Flaky": 8,
    "Attempts": 11,
    "Reply seconds": 10,
}


def _test(test: dict[str, Any]) -> Row:
    return {
        "Test": test["name"],
        "Test outcome": test["outcome"],
        "Original test outcome": test.get("original_outcome", ""),
        "Compared with baseline": test["change"],
        "Tags": ", ".join(test["tags"]),
        "Row values": "\n".join(named(test.get("row", {}))),
        "Flaky": "yes" if test["flaky"] else "",
        "Attempts": test["attempts"],
    }


def row_of_test(test: dict[str, Any]) -> Row:
    return _test(test) | {"Why": "\n".join(troubles(test))}


def _turn(number: int, turn: dict[str, Any]) -> Row:
    extras = [
        *(f"Image: {image}" for image in turn.get("images", [])),
        *(f"Payload: {write_cell(payload)}" for payload in turn.get("payloads", [])),
        *(f"Button: {button['title']}" for button in turn.get("buttons", [])),
    ]
    seconds = round(turn["seconds"], 3) if "seconds" in turn else ""
    said: Row = {"Turn": number, "User": turn["user"], "Bot": "\n".join(turn["replies"])}
    return said | {"Bot also sent": "\n".join(extras), "Reply seconds": seconds}


def _overruling(overruling: dict[str, Any]) -> Row:
    return {
        "Outcome": overruling["outcome"],
        "Original outcome": overruling["original_outcome"],
        "Overruled by": overruling["author"],
        "Reason for overruling": overruling["reason"],
    }


def _condition(condition: dict[str, Any]) -> Row:
    row: Row = {"Condition": condition["condition"], "Outcome": condition["outcome"], "Reason": condition["message"]}
    row["Quote"] = condition.get("quote", "")
    for side in ("expected", "actual"):
        values = ((c["label"] and f"{c['label']}: ") + c[side] for c in condition.get("comparisons", []))
        row[side.title()] = "\n".join(values)
    return row | (_overruling(condition["overruling"]) if "overruling" in condition else {})


def _details(test: dict[str, Any]) -> Iterator[Row]:
    for number, turn in enumerate(test["turns"], 1):
        said = _turn(number, turn)
        if "simulate" in turn:
            yield from (_turn(number, message) | {"Step": step} for step, message in enumerate(turn["exchange"], 1))
            said = {"Turn": number, "User": f"Simulated user {turn['simulate']}: {turn['goal']}"}
        for condition in turn["conditions"]:
            yield said | _condition(condition)
        if not turn["conditions"] or (turn.get("ended") == "limit" and turn["outcome"] == Outcome.ERROR):
            outcome = "not checked" if turn["outcome"] == Outcome.PASSED else turn["outcome"]
            yield said | {"Outcome": outcome, "Reason": turn.get("message", "")}
    for overruling in (found for found in test.get("overrulings", []) if not found["deciding"]):
        where = f"In repeat {overruling['repeat']}, attempt {overruling['attempt']}."
        yield {"Turn": overruling["turn"], "Condition": overruling["condition"], "Reason": where} | _overruling(
            overruling
        )


def rows_of_conditions(test: dict[str, Any]) -> Iterator[Row]:
    """A turn with no verdict has a row too, and so has a cause that belongs to no turn."""
    rows = list(_details(test))
    is_explained = test["outcome"] in {Outcome.PASSED, *(row.get("Outcome") for row in rows)}
    if "tally" in test or not is_explained:
        rows.append({"Outcome": test["outcome"], "Reason": test.get("tally") or test["message"]})
    return (_test(test) | row for row in rows)

"""A run as one HTML file, which runs no script and loads nothing."""

import base64
from functools import cache
from typing import Any

from django.conf import settings
from django.template.loader import render_to_string

from runs.comparison.pairing import TITLES
from runs.models import Run
from runs.reports.reading import Reading
from runs.reports.wording import legible
from studio.lib.conversation import Outcome

# A pass with one of these has more to it than what the bot did.
_TELLING = {"model", "version", "printed", "overruling"}


def _embedded(path: str, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode((settings.BASE_DIR / 'static' / path).read_bytes()).decode()}"


@cache
def _assets() -> dict[str, str]:
    """The studio's own, so that the two look alike."""
    sheets = (settings.BASE_DIR / f"static/css/{name}.css" for name in ("base", "content", "chat", "report"))
    styles = "".join(sheet.read_text(encoding="utf-8") for sheet in sheets)
    return {
        "styles": styles.replace("../vendor/inter.woff2", _embedded("vendor/inter.woff2", "font/woff2")),
        "icon": _embedded("icon.svg", "image/svg+xml"),
    }


def _for_display(test: dict[str, Any]) -> dict[str, Any]:
    for turn in test["turns"]:
        for said in (turn, *turn.get("exchange", ())):
            said["texts"] = said["replies"]
        turn["quotes"] = [condition["quote"] for condition in turn["conditions"] if "quote" in condition]
        for condition in turn["conditions"]:
            condition["needs_reading"] = condition["outcome"] != Outcome.PASSED or not _TELLING.isdisjoint(condition)
            condition |= {"spec": condition["condition"].spec, "version": condition.get("version")}
        turn["was_answered"], turn["simulated"] = "seconds" in turn, "simulate" in turn
    is_explained = any(turn["outcome"] == test["outcome"] for turn in test["turns"])
    warning = "" if is_explained or test["outcome"] == Outcome.PASSED else test["message"]
    return test | {"warning": warning}


def as_html(run: Run) -> bytes:
    reading = Reading(run)
    groups: dict[str, dict[str, Any]] = {
        key: {"key": key, "title": TITLES[key], "pairs": pairs, "tests": []} for key, pairs in reading.groups.items()
    }
    for test in reading.tests():
        groups[test["group"]]["tests"].append(_for_display(test))
    context = {"run": run, "reading": reading, "report": reading.report, "groups": groups.values(), **_assets()}
    return legible(render_to_string("reports/report.html", context)).encode()

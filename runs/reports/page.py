"""A run as one HTML file, which runs no script and loads nothing."""

import base64
import html
from functools import cache
from typing import Any

from django.conf import settings
from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from runs.comparison.pairing import TITLES
from runs.models import Run
from runs.reports.reading import Reading
from runs.reports.wording import legible
from studio.lib.conversation import Outcome
from studio.lib.display import sentence
from studio.lib.tags import mark
from studio.lib.text import shorten

# A pass with one of these has more to it than what the bot did.
_TELLING = {"model", "version", "printed", "overruling"}
_SHOWN = {"images", "payloads", "buttons"}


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


def _line(condition: dict[str, Any], is_simulated: bool) -> SafeString:
    """All that most conditions show. In the template, it would take most of the report's time."""
    line = mark(condition["outcome"]) + sentence(condition["condition"].spec, is_simulated, condition.get("version"))
    if condition["needs_reading"]:
        return SafeString(line)
    actual = html.escape(shorten(condition["message"], 300))
    return SafeString(f'{line}<span class="quiet small actual" dir="auto">{actual}</span>')


def _for_display(test: dict[str, Any]) -> dict[str, Any]:
    for turn in test["turns"]:
        for said in (turn, *turn.get("exchange", ())):
            # A template is slow to find that a key is missing.
            said |= dict.fromkeys(_SHOWN - said.keys()) | {"texts": said["replies"]}
        turn["quotes"] = [condition["quote"] for condition in turn["conditions"] if "quote" in condition]
        for condition in turn["conditions"]:
            condition["needs_reading"] = condition["outcome"] != Outcome.PASSED or not _TELLING.isdisjoint(condition)
            condition["line"] = _line(condition, "simulate" in turn)
        turn["was_answered"] = "seconds" in turn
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
    context["reply_number"] = None
    return legible(render_to_string("reports/report.html", context)).encode()

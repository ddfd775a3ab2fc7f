"""Template tags that every page can use."""

import json
from collections.abc import Mapping
from datetime import datetime
from functools import cache
from typing import Any

from django import template
from django.utils import timezone
from django.utils.html import format_html
from django.utils.timesince import timesince

from studio.lib import bubbles, display, markdown, text
from studio.lib.placeholders import in_brief, spelt
from studio.lib.routes import path_to
from studio.lib.text import write_cell
from studio.lib.words import in_words, split_after_sentence

register = template.Library()

_MARKS = {
    "passed": ("✓", "Passed"),
    "failed": ("✕", "Failed"),
    "error": ("!", "Error"),
    "skipped": ("–", "Not reached"),
    "waiting": ("○", "Waiting"),
    "running": ("◔", "Running"),
    "stale": ("↻", "Out of date"),
    "unchecked": ("○", "Not checked"),
    "": ("○", "Not run yet"),
}

register.filter("count", text.count)
register.filter("shorten", text.shorten)
register.filter("row_in_brief", in_brief)
register.filter("spelt", spelt)
register.filter("cell", write_cell)
register.filter(in_words)
register.filter(split_after_sentence)
register.filter("visible", display.visible)
register.filter("highlight", bubbles.highlight)
register.filter("if_long", bubbles.if_long)
register.filter("with_quotes", bubbles.with_quotes)
register.simple_tag(path_to)
register.simple_tag(display.side_by_side)
register.simple_tag(display.changes)
register.simple_tag(display.sentence)
register.filter("with_what_went", bubbles.with_what_went)


@register.filter
@cache
def mark(outcome: str | None) -> str:
    """An outcome as a sign, named for screen readers."""
    sign, label = _MARKS[outcome or ""]
    return format_html(
        '<span class="mark {0}" role="img" aria-label="{1}" title="{1}">{2}</span>', outcome, label, sign
    )


@register.filter
@cache
def badge(outcome: str | None) -> str:
    sign, label = _MARKS[outcome or ""]
    return format_html('<span class="badge {}"><span aria-hidden="true">{}</span> {}</span>', outcome, sign, label)


@register.filter
def without_markdown(message: str) -> str:
    return markdown.as_read(text.unix_lines(message))[0].strip()


@register.filter
def ago(moment: datetime) -> str:
    words = "just now" if (timezone.now() - moment).total_seconds() < 60 else f"{timesince(moment, depth=1)} ago"
    return format_html('<time datetime="{}" title="{} UTC">{}</time>', moment.isoformat(), f"{moment:%F %H:%M}", words)


@register.filter
def duration(seconds: float) -> str:
    if seconds < 0.001:
        return "under 1 ms"
    if seconds < 1:
        return f"{seconds * 1000:.0f} ms"
    if seconds < 90:
        return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min"


@register.filter
def rough_duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 90 else duration(seconds)


@register.filter
def dollars(amount: float) -> str:
    return f"${amount:,.2f}" if amount >= 0.1 or not amount else f"${amount:.4f}"


@register.filter
def pairs(values: Any) -> list[tuple[str, Any]]:
    """`values.items` would find a slot that is called "items"."""
    return list(values.items()) if isinstance(values, Mapping) else []


@register.filter
def unpacked(value: Any) -> Any:
    """Many tools answer with JSON inside a text."""
    return text.read_cell(value) if isinstance(value, str) and value.startswith(("{", "[")) else value


@register.filter
def as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


@register.filter
def row_query(row_id: str) -> str:
    return f"?row={row_id}" if row_id else ""

"""A result's line in the list of a run. A page has up to hundreds, which a template's loop draws three times slower."""

from collections.abc import Iterator
from html import escape

from django.utils.safestring import mark_safe

from runs.comparison.listing import Entry
from studio.lib.placeholders import in_brief
from studio.lib.tags import mark
from studio.lib.text import shorten
from studio.lib.words import split_after_sentence

_NEIGHBOURS = {"J": "Next result", "K": "Previous result"}


def _span(style: str, text: str, title: str = "") -> str:
    titled = title and f' title="{escape(title)}"'
    return f'<span class="{style}"{titled}>{escape(text)}</span>'


def _notes(entry: Entry) -> Iterator[str]:
    result = entry.result
    if result.original_status:
        yield _span("chip", "overruled")
    if entry.is_edited:
        yield _span("chip", "edited", "The test is not the same in the two runs")
    if entry.pair.group == "removed":
        yield _span("quiet", f"in run {result.run_id}")
    elif result.flaky:
        yield _span("chip", "flaky")
    elif entry.streak:
        yield _span("quiet", f"{entry.streak} runs", f"It has failed in {entry.streak} runs in a row")
    elif result.status == "failed" and result.deciding_turn is not None:
        yield _span("quiet", f"turn {result.deciding_turn + 1}")
    elif result.status == "error":
        cause = shorten(split_after_sentence(result.message)[0], 80)
        yield _span("chip", "new") * entry.is_new + _span("quiet clip cause", cause)


def result_link(entry: Entry, filters: str) -> str:
    result = entry.result
    if entry.pair.group == "removed":
        attributes = f'href="{result.get_absolute_url()}" title="Opens it in run {result.run_id}"'
    else:
        url = escape(result.get_absolute_url() + filters)
        attributes = f'href="{url}" hx-get="{url}"' + ' aria-current="true"' * entry.is_open
    if entry.shortcut:
        attributes += f' data-shortcut="{entry.shortcut}" data-shortcut-label="{_NEIGHBOURS[entry.shortcut]}"'
    row = f" {_span('quiet', in_brief(result.row))}" if result.row else ""
    name = f'<span class="clip" dir="auto">{escape(result.name)}{row}</span>'
    return mark_safe(
        f'<a id="result-{result.pk}" {attributes}>{mark(result.status)}{name} {" ".join(_notes(entry))}</a>'
    )

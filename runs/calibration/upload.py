"""The page that loads labelled examples. The file travels with the form, so nothing is saved before the last step."""

from base64 import b64decode, b64encode
from contextlib import suppress
from typing import Any

from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import render

from agents.editing.drafts import Draft
from agents.models import Agent
from agents.pages.finding import editable_agent
from agents.variables import rows_of
from runs.calibration.layout import MEANINGS, MOST_BYTES, Layout, table_of_examples
from runs.calibration.loading import MOST_EXAMPLES, Load
from runs.calibration.views import page_context
from studio.accounts.access import allow
from studio.accounts.audit import Topic, record
from studio.accounts.models import Role
from studio.exchange.bundle import File
from studio.exchange.source import FileError
from studio.lib.decoding import ENCODINGS
from studio.lib.tables import Table, TableError
from studio.lib.text import count, storable
from studio.lib.web import INVALID, Request, go, number, page_or_part, tell, word

_SAMPLE_ROWS = 2


def _posted_file(request: Request) -> tuple[str, bytes]:
    if upload := request.FILES.get("file"):
        return storable(upload.name or "file").strip(), upload.read(MOST_BYTES + 1)
    with suppress(ValueError):
        if content := b64decode(request.POST.get("content", "")):
            return word(request, "name")[:255], content
    raise TableError("Choose a file.")


def _layout(request: Request, agent: Agent, table: Table) -> Layout:
    variables = [*rows_of(agent.spec.variables if agent.current else {}), *Draft(agent).form()["variables"].data]
    uses = request.POST.getlist("use") if number(request, "uses-of") == table.header.number else []
    meanings = dict(zip(request.POST.getlist("label"), request.POST.getlist("meaning"), strict=False))
    return Layout(table, {row.name: row.type for row in variables if row.name.isidentifier()}, uses, meanings)


def _columns(layout: Layout) -> list[tuple[str, list[str], str]]:
    header, rows = layout.table.header, layout.table.rows
    return [
        (name or f"Column {column + 1}", [row.cell(column) for row in rows[:_SAMPLE_ROWS]], use)
        for column, (name, use) in enumerate(zip(header.cells, layout.uses, strict=True))
    ]


@allow(get=Role.REVIEWER, post=Role.REVIEWER)
def load_examples(request: Request, kind: str, pk: int) -> HttpResponse:
    agent = editable_agent(request, kind, pk)
    limits = {"most_megabytes": MOST_BYTES // 1_000_000, "most_examples": MOST_EXAMPLES}
    context: dict[str, Any] = page_context(request, agent) | limits
    context |= {"encodings": ENCODINGS, "encoding": word(request, "encoding")}
    is_confirmed = bool(word(request, "confirm"))
    try:
        if request.method == "POST":
            name, content = _posted_file(request)
            file = File(name, content, encoding=context["encoding"])
            table, note = table_of_examples(file, number(request, "header"))
            layout = _layout(request, agent, table)
            context |= {"name": name, "content": b64encode(content).decode(), "note": note}
            context |= {"layout": layout, "columns": _columns(layout), "meanings": MEANINGS}
            examples = layout.examples()
            if is_confirmed:
                with transaction.atomic():
                    load = Load(editable_agent(request, kind, pk, lock=True), examples)
                    load.save(name, request.user)
                    record(Topic.REVIEWS, "loaded examples from {} into the {} {}", name, kind, agent)
                changed = f" and changed {count(len(load.relabelled), 'label')}" if load.relabelled else ""
                tell(request, f"Loaded {count(len(load.new), 'new example')}{changed}.")
                return go(request, "calibration", kind, pk)
            context |= {"load": Load(agent, examples), "left_out": len(layout.table.rows) - len(examples)}
    except (TableError, FileError) as error:
        context["fault"] = str(error)
    is_refused = "fault" in context and (is_confirmed or "layout" not in context)
    template = page_or_part(request, "calibration/load.html#choices")
    return render(request, template, context, status=INVALID if is_refused else 200)

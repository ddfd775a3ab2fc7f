"""The page of a test's variables and rows."""

from typing import Any

from django import forms
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import render
from pydantic import ValidationError

from runs.rows.grid import Clash, Grid, Texts, as_settings, merge
from runs.rows.pasting import loose_cells, named_table, pasted_table
from runs.rows.storing import CannotStoreError, checked, store
from studio.accounts.access import allow
from studio.accounts.models import Role
from studio.exchange.bundle import MOST_BYTES, File
from studio.exchange.loading import data_of
from studio.exchange.source import FileError
from studio.lib.conversation import fingerprint
from studio.lib.forms import RowsField
from studio.lib.tables import TableError
from studio.lib.web import CONFLICT, INVALID, Request, go, tell, word
from studio.suites.finding import live_case

_MOST_CLASHES = 20


class VariablesForm(forms.Form):
    variables = RowsField(
        noun="variable",
        label="Variables",
        help_text="Values that are the same in every row. A column of the same name wins.",
    )


@allow(get=Role.VIEWER)
def data_page(request: Request, pk: int) -> HttpResponse:
    case = live_case(pk)
    grid = Grid.of(case.settings)
    form = VariablesForm(initial={"variables": list(grid.variables.items())}, label_suffix="")
    return render(request, "rows/table.html", {"case": case, "grid": grid.model_dump(), "form": form})


def _notice(request: Request, status: int, **context: Any) -> HttpResponse:
    return render(request, "rows/table.html#notice", context, status=status)


def _in_words(clash: Clash, theirs: Texts) -> tuple[str, Any]:
    (part, key, *column), value = clash
    if part == "variables":
        return f"Variable {key}", value
    where = f"Row {list(theirs['rows']).index(key) + 1}" if key in theirs["rows"] else "A row that you edited"
    return ", ".join([where, *column]), " · ".join(value.values()) if isinstance(value, dict) else value


@allow(post=Role.AUTHOR)
def save_data(request: Request, pk: int) -> HttpResponse:
    case, form = live_case(pk), VariablesForm(request.POST)
    before = data_of(case)
    if not form.is_valid():
        return _notice(request, INVALID, faults=form.errors["variables"])
    clashes: list[Clash] = []
    try:
        base, edited = (Grid.model_validate_json(request.POST.get(name, "")) for name in ("base", "grid"))
        edited.variables = form.cleaned_data["variables"]
        theirs = Grid.of(before).texts()
        merged = merge(base.texts(), edited.texts(base.read_rows()), theirs, clashes)
    except ValidationError:
        return _notice(request, INVALID, faults=["The table could not be read. Copy what you need, and reload."])
    except ValueError as error:
        return _notice(request, INVALID, faults=[str(error)])
    if clashes and word(request, "overwrite") != fingerprint(clashes):
        shown = [_in_words(clash, theirs) for clash in clashes[:_MOST_CLASHES]]
        more = len(clashes) - len(shown)
        return _notice(request, CONFLICT, clashes=shown, more=more, overwrite=fingerprint(clashes))
    try:
        after = checked(before, **as_settings(merged, before))
        with transaction.atomic():
            store(case, before, after)
    except CannotStoreError as error:
        return _notice(request, INVALID, faults=error.args)
    tell(request, "Saved the test’s data.")
    return go(request, case)


@allow(post=Role.AUTHOR)
def read_cells(request: Request, pk: int) -> HttpResponse:
    """Saves nothing: the page puts the cells in its table."""
    live_case(pk)
    upload, text = request.FILES.get("file"), request.POST.get("text", "")
    try:
        if upload:
            table = named_table(File(upload.name or "The file", upload.read(MOST_BYTES + 1)))
        else:
            table = loose_cells(text) if word(request, "loose") else pasted_table(text)
    except (TableError, FileError) as error:
        return _notice(request, INVALID, faults=[str(error)])
    return _notice(request, 200, table=table)

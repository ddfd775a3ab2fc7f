"""Settings dialogs, in which the second of two people to save is told of the first."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import render

from studio.lib.conversation import fingerprint
from studio.lib.web import CONFLICT, Request, render_form, word


def _saved_value(field: forms.BoundField) -> Any:
    return dict(field.field.choices).get(field.initial) if hasattr(field.field, "choices") else field.initial


def unfinished_dialog(request: Request, form: forms.Form, title: str) -> HttpResponse | None:
    """The dialog, unless its form is valid and what it edits is still as it was when the dialog opened."""
    saved = [(field.label, _saved_value(field)) for field in form if field.initial]
    revision = fingerprint(saved)
    context = {"form": form, "title": title, "verb": "Save", "revision": word(request, "revision") or revision}
    if not form.is_valid():
        return render_form(request, "forms/dialog.html", context)
    if context["revision"] != revision:
        context |= {"conflict": True, "theirs": saved, "revision": revision}
        return render(request, "forms/dialog.html", context, status=CONFLICT)
    return None

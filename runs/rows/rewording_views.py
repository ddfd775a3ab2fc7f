from typing import Any

from django import forms
from django.db import transaction
from django.http import Http404, HttpResponse
from django.shortcuts import render

from agents.models import Provider
from runs.errands.asking import send_errand, show_errand
from runs.planning import studio_plan
from runs.rows.rewording import STYLES, column_for, with_rewordings
from runs.rows.storing import CannotStoreError, checked, store
from studio.accounts.access import allow
from studio.accounts.models import Role
from studio.exchange.document import CaseDocument
from studio.exchange.loading import data_of
from studio.lib.fields import UnreadableSecretError
from studio.lib.placeholders import fill_text, placeholder
from studio.lib.text import count, unix_lines
from studio.lib.web import CONFLICT, INVALID, Request, tell
from studio.suites.editor import editor_fragment
from studio.suites.filling import Filling
from studio.suites.finding import chosen_row, live_turn
from studio.suites.models import Turn


class StylesForm(forms.Form):
    styles = forms.MultipleChoiceField(
        label="Ways to say it",
        choices=[(key, label) for key, (label, _) in STYLES.items() if key != "language"],
        initial=["plain", "terse", "typos"],
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )
    language = forms.CharField(
        label="In another language", max_length=40, required=False, help_text="Such as Spanish. Empty for none."
    )

    def clean(self) -> None:
        if not self.errors:
            self.cleaned_data["styles"] += ["language"] if self.cleaned_data["language"] else []
            if not self.cleaned_data["styles"]:
                raise forms.ValidationError("Tick a way to say it, or name a language.")


def _subject(request: Request, pk: int) -> tuple[Turn, Filling, str]:
    turn = live_turn(pk)
    if not turn.user:
        raise Http404
    filling = chosen_row(request, turn.case)
    return turn, filling, fill_text(turn.user, filling.given)


def _faults(request: Request, status: int, *faults: Any) -> HttpResponse:
    return render(request, "rows/table.html#notice", {"faults": faults}, status=status)


@allow(get=Role.AUTHOR, post=Role.AUTHOR)
def say_differently(request: Request, pk: int) -> HttpResponse:
    turn, filling, message = _subject(request, pk)
    providers = Provider.objects.filter(is_default=True)
    if request.method != "POST":
        column = column_for(CaseDocument.model_validate(data_of(turn.case)), turn.user)
        context = {"turn": turn, "filling": filling, "message": message, "name": placeholder(column)}
        context |= {"form": StylesForm(label_suffix=""), "provider": providers.first()}
        return render(request, "rows/rewording.html", context)
    form = StylesForm(request.POST)
    if not form.is_valid():
        return _faults(request, INVALID, *(error for errors in form.errors.values() for error in errors))
    try:
        plan = studio_plan(None, {}, providers)
    except UnreadableSecretError as error:
        return _faults(request, INVALID, error)
    taken = [fill_text(turn.user, each.given) for each in turn.case.fillings]
    return show_errand(request, send_errand(request, "reword", plan, message=message, taken=taken, **form.cleaned_data))


@allow(post=Role.AUTHOR)
def accept_rewordings(request: Request, pk: int) -> HttpResponse:
    turn, filling, message = _subject(request, pk)
    picked = (unix_lines(request.POST.get(f"text-{key}", "")) for key in request.POST.getlist("picked"))
    texts = [text for text in dict.fromkeys(picked) if text.strip()]
    if not texts:
        return _faults(request, INVALID, "Tick at least one.")
    before = data_of(turn.case)
    is_as_read = any(each["id"] == turn.uid and each["user"] == turn.user for each in before["turns"])
    if not is_as_read or unix_lines(request.POST.get("message", "")) != message:
        return _faults(request, CONFLICT, f"The message has been changed meanwhile, and now reads: {message}")
    test = CaseDocument.model_validate(before)
    column = column_for(test, turn.user)
    turns = [each | {"user": placeholder(column)} if each["id"] == turn.uid else each for each in before["turns"]]
    try:
        after = checked(before, turns=turns, rows=with_rewordings(test, turn.user, column, filling.row_id, texts))
        with transaction.atomic():
            store(turn.case, before, after)
            turn.user = placeholder(column)
            turn.save(update_fields=["user"])
    except CannotStoreError as error:
        return _faults(request, INVALID, *error.args)
    tell(request, f"Added {count(len(texts), 'row')}.")
    return editor_fragment(request, live_turn(pk).case, select=turn)

from datetime import UTC, datetime, time

from django import forms
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import render

from studio.accounts.access import allow
from studio.accounts.models import AuditEntry, Channel, Role, Topic, User
from studio.lib.searching import holding
from studio.lib.web import Request, number

PAGE = 50


def _day(label: str) -> forms.DateField:
    return forms.DateField(label=label, required=False, widget=forms.DateInput({"type": "date"}))


class FilterForm(forms.Form):
    q = forms.CharField(label="Words", required=False, widget=forms.SearchInput)
    person = forms.ModelChoiceField(User.objects.all(), required=False, empty_label="Anyone")
    topic = forms.ChoiceField(label="About", required=False, choices=[("", "Anything"), *Topic.choices])
    channel = forms.ChoiceField(label="From", required=False, choices=[("", "Anywhere"), *Channel.choices])
    since = _day("First day")
    until = _day("Last day")

    def entries(self) -> QuerySet[AuditEntry]:
        if not self.is_valid():
            return AuditEntry.objects.none()
        chosen = self.cleaned_data
        wanted = {name: chosen[name] for name in ("person", "topic", "channel") if chosen[name]}
        for name, bound, hour in (("since", "gte", time.min), ("until", "lte", time.max)):
            if chosen[name]:
                wanted[f"created_at__{bound}"] = datetime.combine(chosen[name], hour, UTC)
        entries = AuditEntry.objects.filter(**wanted)
        for text in chosen["q"].split()[:10]:
            entries = entries.filter(holding("text", text) | holding("person_name", text))
        return entries


@allow(get=Role.ADMIN)
def audit_trail(request: Request) -> HttpResponse:
    """Pages go by the last entry seen, so new entries do not shift them and nothing has to be counted."""
    form, before = FilterForm(request.GET), number(request, "before")
    found = list((form.entries().filter(pk__lt=before) if before else form.entries())[: PAGE + 1])
    context = {"form": form, "entries": found[:PAGE], "before": before}
    return render(request, "accounts/audit.html", context | {"older": found[PAGE:] and found[PAGE - 1].pk})

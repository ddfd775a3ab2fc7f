from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404

from runs.keeping import OWN_CONDITIONS, CannotKeepError, keep_as_test
from runs.models import Result
from studio.accounts.access import allow
from studio.accounts.models import Role
from studio.exchange.choices import REPLY_CHECKS
from studio.lib.web import Request, go, number, render_form, tell
from studio.suites.copying import free_name
from studio.suites.models import Case, Suite


class KeepForm(forms.Form):
    manual = "runs#keep-as-a-test"

    name = forms.CharField(max_length=200, widget=forms.TextInput({"autofocus": True}))
    suite = forms.ModelChoiceField(Suite.objects.all(), empty_label=None)
    checks = forms.ChoiceField(
        label="Conditions",
        choices={OWN_CONDITIONS: "Those that this test has", **REPLY_CHECKS},
        widget=forms.RadioSelect,
        help_text="A bot that is held to its replies is held to its tool calls too.",
    )
    repeat = forms.IntegerField(widget=forms.HiddenInput, min_value=0, max_value=10_000)
    attempt = forms.IntegerField(widget=forms.HiddenInput, min_value=0, max_value=10_000)

    def clean_name(self) -> str:
        return " ".join(self.cleaned_data["name"].split())


@allow(get=Role.AUTHOR, post=Role.AUTHOR)
def keep(request: Request, pk: int) -> HttpResponse:
    result = get_object_or_404(Result.objects.select_related("run"), pk=pk)
    initial = {
        "name": free_name(result.name, lambda name: Case.objects.filter(suite=result.run.suite_id, name=name).exists()),
        "suite": result.run.suite_id,
        "checks": OWN_CONDITIONS,
        "repeat": number(request, "repeat") or result.deciding_repeat,
        "attempt": number(request, "attempt") or result.deciding_attempt,
    }
    form = KeepForm(request.POST or None, initial=initial, label_suffix="")
    form.fields["suite"].label_from_instance = lambda suite: suite.name  # type: ignore[attr-defined]
    if form.is_valid():
        given = form.cleaned_data
        try:
            case = keep_as_test(
                result, given["suite"], given["name"], given["checks"], (given["repeat"], given["attempt"])
            )
        except CannotKeepError as error:
            form.add_error(None, str(error))
        else:
            tell(request, f"Made the test {case.name}.")
            return go(request, case)
    return render_form(request, "forms/dialog.html", {"form": form, "title": "Keep as a new test", "verb": "Make test"})

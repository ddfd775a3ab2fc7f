from django import forms

from runs.engine.plan import Options
from runs.planning import CannotStartError


class OptionsForm(forms.Form):
    """Checks a run's options, from the browser and from the command line."""

    reuse = forms.BooleanField(required=False)
    max_calls = forms.IntegerField(label="The cap on model calls", required=False, min_value=0, max_value=10**9)
    max_cost = forms.FloatField(label="The cost cap", required=False, min_value=0)

    def options(self) -> Options:
        for name, errors in self.errors.items():
            raise CannotStartError(f"{self.fields[name].label} cannot be used. {errors[0]}")
        return Options(**self.cleaned_data)

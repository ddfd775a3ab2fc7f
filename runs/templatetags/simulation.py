from django import template

from runs.errands.simulator_views import TrialForm

register = template.Library()


@register.simple_tag
def simulator_trial_form() -> TrialForm:
    return TrialForm()

from django import template

from runs.errands.simulator_views import TrialForm
from runs.simulations import last_turn_of

register = template.Library()
register.filter(last_turn_of)


@register.simple_tag
def simulator_trial_form() -> TrialForm:
    return TrialForm()

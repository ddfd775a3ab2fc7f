from conditions.forms import ConditionForm, name_field, verb_field
from conditions.kinds.button import Button
from studio.lib.forms import checkbox


class ButtonForm(ConditionForm[Button]):
    spec_class = Button
    options = ("ignore_case",)

    button = name_field("Button title", "buttons")
    negate = verb_field("must be offered", "must not be offered")
    ignore_case = checkbox("Ignore upper and lower case")

from django import forms

from agents.advice import Advice
from agents.editing.form import AgentForm, text_field
from agents.sandbox import MODULES, REFERENCE
from agents.script_advice import advise_on_script
from agents.spec import ScriptSpec
from studio.accounts.models import Role
from studio.lib.conversation import PARTS


class ScriptForm(AgentForm[ScriptSpec]):
    spec_class = ScriptSpec
    manual = "scripts"
    title = "Scripts"
    summary = "A script checks in Python what no other condition can. Write it once, and use it in any test."
    role = Role.AUTHOR
    blank_text = 'if not bot_utterances:\n    return False, "The bot said nothing."\nreturn True\n'
    no_provider = "No model"

    reference = REFERENCE
    modules = MODULES

    code = text_field("Python")
    needs = forms.MultipleChoiceField(
        label="What the bot must report",
        required=False,
        choices=sorted(PARTS.items()),
        widget=forms.CheckboxSelectMultiple,
        help_text="On a bot that does not report a ticked part, the script is an error instead of a guess.",
    )

    @property
    def advice(self) -> list[Advice]:
        return advise_on_script(self.text.data or "", self.variable_names)

from conditions.agent_forms import AgentConditionForm
from conditions.forms import verb_field
from conditions.kinds.script import Script


class ScriptForm(AgentConditionForm[Script]):
    spec_class = Script
    manual = "conditions#custom-script"

    negate = verb_field("must pass", "must not pass")

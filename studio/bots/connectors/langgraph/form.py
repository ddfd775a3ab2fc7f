from django import forms

from studio.bots.connectors.common.forms import USUAL_OPTIONS, ProtocolForm
from studio.bots.connectors.langgraph import LangGraphBot
from studio.lib.endpoint_forms import address_field
from studio.lib.forms import checkbox


class LangGraphBotForm(ProtocolForm[LangGraphBot]):
    spec_class = LangGraphBot
    manual = "connectors#langgraph"
    field_order = ["name", "url", "assistant", "api_key", "nodes"]
    options = USUAL_OPTIONS

    url = address_field("The server's own, as “langgraph dev” prints it.", placeholder="http://127.0.0.1:2024")
    assistant = forms.CharField(
        label="Graph or assistant", max_length=200, help_text="A graph's name in langgraph.json, or an assistant's id."
    )
    nodes = checkbox("Report the nodes that ran", "Each becomes an event, for checking which way a message went.")

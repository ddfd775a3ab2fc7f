from typing import Any

from django import forms

from studio.bots.connectors.http import HttpBot
from studio.lib.conversation import PARTS
from studio.lib.endpoint_forms import EndpointForm, SecretHeadersField, address_field
from studio.lib.forms import RowsField


class HttpBotForm(EndpointForm[HttpBot]):
    spec_class = HttpBot
    options = ("headers", "reports")

    url = address_field(
        'It is sent {"session", "message"} by POST and answers {"replies": ["…"]}, '
        "with slots, tool_calls, events and buttons if it has them.",
        placeholder="http://127.0.0.1:9000/chat",
    )
    secret_headers = SecretHeadersField()
    headers = RowsField(noun="header", label="Other headers")
    reports = forms.MultipleChoiceField(
        label="Parts that it leaves out when they are empty",
        choices=[(part, label.capitalize()) for part, label in PARTS.items()],
        widget=forms.CheckboxSelectMultiple,
        required=False,
        help_text="Otherwise a part that is missing from an answer cannot be checked.",
    )

    def fill(self, saved: HttpBot) -> dict[str, Any]:
        return super().fill(saved) | {"headers": list(saved.headers.items())}

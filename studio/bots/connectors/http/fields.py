"""The fields of an HTTP bot's nested settings. Each is named after its group and its key, as in `setup_path`."""

from typing import Any

from django import forms

from studio.bots.connectors.http.mapping import AnswerMapping
from studio.lib.conversation import PARTS
from studio.lib.forms import Growing, TypedText, checkbox

METHODS = [(method, method) for method in ("POST", "GET", "PUT", "PATCH")]
# An empty value stands for the default, so that an untouched group is no setting at all.
BODY_FORMATS = [("", "JSON"), ("form", "Form"), ("text", "Plain text")]


def code(label: str, placeholder: str = "", help_text: str = "") -> forms.CharField:
    widget = forms.TextInput({"class": "mono", "placeholder": placeholder or False, "spellcheck": "false"})
    return forms.CharField(label=label, required=False, help_text=help_text, widget=widget)


def lines(label: str, placeholder: str = "", help_text: str = "") -> forms.CharField:
    widget = Growing(placeholder, rows=2, spellcheck="false", **{"class": "mono"})
    return TypedText(label=label, required=False, help_text=help_text, widget=widget)


def choice(label: str, choices: list[tuple[str, str]], help_text: str = "") -> forms.ChoiceField:
    return forms.ChoiceField(label=label, choices=choices, required=False, help_text=help_text)


def password(label: str, help_text: str = "") -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": "new-password"})
    return forms.CharField(label=label, required=False, help_text=help_text, widget=widget)


def gather(entered: dict[str, Any], group: str) -> dict[str, Any]:
    own = {name.removeprefix(f"{group}_"): value for name, value in entered.items() if name.startswith(f"{group}_")}
    return {key: value for key, value in own.items() if value}


def scatter(settings: dict[str, Any], group: str) -> dict[str, Any]:
    return {f"{group}_{key}": "\n".join(value) if isinstance(value, list) else value for key, value in settings.items()}


class MappingFields(forms.Form):
    mapping_format = choice(
        "Kind of answer",
        [("", "JSON"), ("text", "Plain text"), ("sse", "Server-sent events"), ("ndjson", "Newline-delimited JSON")],
    )
    mapping_replies = lines("Replies", "$.messages[*].text")
    mapping_text_optional = checkbox("A path may find no text, if there is other text, a button or a tool call")
    mapping_user_messages = code(
        "The user's messages", help_text="If the answer repeats the conversation. Earlier turns are then left out."
    )
    mapping_newest_first = checkbox("The conversation has its newest message first")
    mapping_slots = lines("Slots")
    mapping_tool_calls = lines("Tool calls")
    mapping_tool_name = code("A call's name", "$.name")
    mapping_tool_arguments = code("A call's arguments")
    mapping_tool_result = code("A call's result")
    mapping_tool_id = code("What joins a streamed call's pieces")
    mapping_buttons = lines("Buttons")
    mapping_button_title = code("A button's title", "$.title")
    mapping_button_payload = code("A button's payload", "$.payload")
    mapping_events = lines("Events")
    mapping_event_type = code("An event's type", "$.type")
    mapping_event_name = code("An event's name", "$.name")
    mapping_session = code("The bot's session id")
    mapping_error = code("The bot's error message")
    mapping_end = code("A stream's end marker")
    mapping_pieces = choice(
        "A stream's texts",
        [("", "Pieces of one reply"), ("separate", "Separate replies"), ("last", "The last is the whole")],
    )
    reports = forms.MultipleChoiceField(
        label="Parts that it leaves out when they are empty",
        choices=[(part, label.capitalize()) for part, label in PARTS.items()],
        widget=forms.CheckboxSelectMultiple,
        required=False,
        help_text="Otherwise a part that is missing from an answer cannot be checked.",
    )

    def mapping_data(self) -> dict[str, Any]:
        data = gather(self.cleaned_data, "mapping")
        for key in data.keys() & {"replies", *PARTS}:
            data[key] = [path for path in data[key].split("\n") if path.strip()]
        return data

    @classmethod
    def showing(cls, mapping: AnswerMapping) -> list[forms.BoundField]:
        form = MappingFields(initial=scatter(mapping.as_data(), "mapping"), label_suffix="")
        return [field for field in form if field.name.startswith("mapping_")]


class SessionFields(forms.Form):
    cookies = checkbox("Keep the cookies that the bot sets", "Each session has its own.")
    history_user = code("An earlier user message in {{history}}", '{"role": "user", "content": "{{text}}"}')
    history_bot = code("An earlier reply in {{history}}", '{"role": "assistant", "content": "{{text}}"}')
    setup_method = choice("Set-up request", [("", "None"), *METHODS], "Sent first in each session, to create it.")
    setup_path = code("Set-up path", "/sessions")
    setup_body_format = choice("Kind of set-up body", BODY_FORMATS)
    setup_body = lines("Set-up body")
    setup_session = code("Where its answer has {{bot_session}}", "$.id")
    setup_token = code("Where its answer has {{token}}")
    opening_method = choice(
        "Opening request", [("", "None"), *METHODS], "For a bot that speaks first. A test can check its greeting."
    )
    opening_path = code("Opening path", "The same as for messages")
    opening_body_format = choice("Kind of opening body", BODY_FORMATS)
    opening_body = lines("Opening body", '{"session": "{{session}}", "message": "/start"}')


class SignInFields(forms.Form):
    basic_user = code("Basic authentication: user")
    basic_password = password("Basic authentication: password")
    oauth_token_url = code("OAuth2 token URL", help_text="For client credentials. The token is renewed as needed.")
    oauth_client_id = code("Client id")
    client_secret = password("Client secret")
    oauth_scope = code("Scope")
    oauth_audience = code("Audience")
    oauth_credentials_in = choice("Send the client's credentials", [("", "In a header"), ("body", "In the body")])

from typing import Any

from django import forms

from studio.bots.connectors.http import DEFAULT_BODY, HttpBot
from studio.bots.connectors.http.fields import (
    BODY_FORMATS,
    METHODS,
    MappingFields,
    SessionFields,
    SignInFields,
    choice,
    gather,
    lines,
    scatter,
)
from studio.bots.connectors.http.oauth import CLIENT_SECRET
from studio.bots.connectors.http.pasting import Paste
from studio.lib.endpoint_forms import EndpointForm, SecretHeadersField, address_field
from studio.lib.endpoints import PROXY_SECRET, Secrets, basic_authorization, origin
from studio.lib.forms import RowsField
from studio.lib.spec import Place

_GROUPS = ("history", "setup", "opening", "oauth", "mapping")
_SECTIONS = {
    "request": ("Request", ["method", "body_format", "body", "headers", "secret_values"]),
    "mapping": ("Reading the answer", list(MappingFields.base_fields)),
    "sessions": ("Sessions and greeting", list(SessionFields.base_fields)),
    "sign-in": ("Other ways to sign in", list(SignInFields.base_fields)),
}


class HttpBotForm(MappingFields, SessionFields, SignInFields, EndpointForm[HttpBot]):
    spec_class = HttpBot
    manual = "bots#connect-a-bot-in-the-browser"
    template_name = "bots/http_fields.html"
    options = ("timeout", "concurrency")
    error_fields = {"setup": "setup_body", "opening": "opening_body"}

    url = address_field(
        'Without a command or a body, it is sent {"session", "message"} by POST.',
        placeholder="http://127.0.0.1:9000/chat",
    )
    secret_headers = SecretHeadersField()
    method = choice("Method", METHODS)
    body_format = choice("Kind of body", BODY_FORMATS)
    body = lines(
        "Body",
        DEFAULT_BODY,
        "Here, in the address and in headers: {{message}}, {{session}}, {{bot_session}}, {{history}}, {{slots}}, "
        "{{token}}, {{uuid}} and {{secret.NAME}}.",
    )
    headers = RowsField(noun="header", label="Other headers")
    secret_values = RowsField(
        noun="secret value", secret=True, label="Secret values", help_text="Each stands where {{secret.NAME}} is."
    )
    paste: Paste | None = None

    @property
    def main_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in ("name", "url", "secret_headers", "forget") if name in self.fields]

    @property
    def sections(self) -> list[dict[str, Any]]:
        return [
            {
                "key": key,
                "title": title,
                "fields": [self[name] for name in names],
                "is_open": any(name in self.errors for name in names),
            }
            for key, (title, names) in _SECTIONS.items()
        ]

    def fill(self, saved: HttpBot) -> dict[str, Any]:
        data = saved.as_data()
        initial = super().fill(saved) | {"headers": list(saved.headers.items()), "body_format": data.get("body_format")}
        for group in _GROUPS:
            initial |= scatter(data.get(group, {}), group)
        calls = {"setup_method": saved.setup, "opening_method": saved.opening}
        return initial | {name: call.method for name, call in calls.items() if call}

    def collect(self) -> dict[str, Any]:
        groups = {group: gather(self.cleaned_data, group) for group in _GROUPS} | {"mapping": self.mapping_data()}
        if groups["oauth"] and self.saved and self.saved.oauth:
            groups["oauth"]["client_secret_env"] = self.saved.oauth.client_secret_env
        return super().collect() | {group: settings or None for group, settings in groups.items()}

    def key_at(self, place: Place) -> str:
        nested = "_".join(map(str, place[:2]))
        return nested if nested in self.fields else super().key_at(place)

    def clean(self) -> None:
        if command := self.data.get("curl", "").strip():
            try:
                self.paste = Paste(command, self.data)
            except ValueError as error:
                self.refuse("", f"The cURL command cannot be used. {error}")
        super().clean()

    def entered_secrets(self) -> Secrets:
        entered = self.cleaned_data
        secrets = super().entered_secrets() | {
            f"value:{name}": text for name, text in entered["secret_values"].items() if text
        }
        if entered["basic_user"] or entered["basic_password"]:
            secrets["header:Authorization"] = basic_authorization(
                f"{entered['basic_user']}:{entered['basic_password']}"
            )
        if entered["client_secret"]:
            secrets[CLIENT_SECRET] = entered["client_secret"]
        typed = {key.lower() for key in secrets}
        pasted = self.paste.secrets if self.paste else {}
        return {key: value for key, value in pasted.items() if key.lower() not in typed} | secrets

    def check(self, spec: HttpBot) -> None:
        if self.paste and self.paste.secrets:
            keys = ("url", "proxy") if PROXY_SECRET in self.paste.secrets else ("url",)
            for key in keys:
                if origin(self.paste.settings.get(key) or "") != origin(getattr(spec, key) or ""):
                    self.refuse(key, "The command's secrets are for another host. Change it in the command, too.")
        super().check(spec)
        for name in self.spec.secret_names:
            if f"value:{name}" not in self.secrets and not self.unreadable:
                self.refuse("secret_values", f"Enter the secret value {name}{self._again}.")
        if spec.oauth and CLIENT_SECRET not in self.secrets and not self.unreadable:
            self.refuse("client_secret", f"Enter the client secret{self._again}.")

    @property
    def _again(self) -> str:
        return " again, since an address changed" if self.cleared else ""

"""The form that bots and providers share, with the rules for keeping and clearing their secrets."""

from typing import Any, TypeVar

from django import forms

from studio.lib.endpoints import Endpoint, Secrets, header_name, header_value
from studio.lib.fields import SavedEndpoint, UnreadableSecretError
from studio.lib.forms import RowsField, SpecForm

E = TypeVar("E", bound=Endpoint)


def address_field(help_text: str, *, required: bool = True, placeholder: str = "") -> forms.CharField:
    widget = forms.TextInput({"placeholder": placeholder, "inputmode": "url", "spellcheck": "false"})
    return forms.CharField(label="Address", required=required, help_text=help_text, widget=widget)


class SecretHeadersField(RowsField):
    def __init__(self, **kwargs: Any) -> None:
        help_text = "Such as Authorization. Values are stored encrypted and never shown again."
        super().__init__(noun="secret header", secret=True, label="Secret headers", help_text=help_text, **kwargs)

    def clean(self, value: Any) -> Secrets:
        rows = super().clean(value)
        try:
            for name, text in rows.items():
                if not text.strip():
                    raise ValueError(f"Enter the value of {name}.")
            return {f"header:{header_name(name)}": header_value(text.strip()) for name, text in rows.items()}
        except ValueError as error:
            raise forms.ValidationError(str(error)) from None


def describe_secret(key: str) -> str:
    place, _, name = key.partition(":")
    nouns = {"header": "header", "query": "address parameter", "value": "secret value", "api_key": "API key"}
    return f"{nouns.get(place, '')} {name}".strip()


class EndpointForm(SpecForm[E]):
    name = forms.CharField(max_length=200)
    forget = forms.MultipleChoiceField(label="Saved secrets", required=False, widget=forms.CheckboxSelectMultiple)
    timeout = forms.FloatField(label="Time limit, in seconds", help_text="For one request.")
    concurrency = forms.IntegerField(label="Requests at once", help_text="The most in flight, across all runs.")
    requests_per_minute = forms.IntegerField(
        required=False, help_text="They are spaced evenly, and the wait is not reply time. Empty means no limit."
    )
    proxy = forms.CharField(
        required=False,
        help_text="Such as http://user:password@proxy.example.com:3128. The password is stored encrypted.",
    )
    ca = forms.CharField(
        label="Certificate authority",
        required=False,
        widget=forms.Textarea({"rows": 2, "class": "mono", "placeholder": "-----BEGIN CERTIFICATE-----"}),
        help_text="For a server whose certificate comes from your own authority. Paste that authority's certificate.",
    )

    def __init__(self, data: Any = None, *, record: SavedEndpoint, **kwargs: Any) -> None:
        super().__init__(data, **kwargs)
        self.record = record
        self.cleared: list[str] = []
        self.unreadable = ""
        try:
            self.saved_secrets = record.secrets
        except UnreadableSecretError as error:
            self.saved_secrets, self.unreadable = {}, str(error)
        for name in self.fields.keys() & self.spec_class.model_fields.keys():
            default = self.spec_class.model_fields[name].default
            if isinstance(default, int | float | str):
                self.fields[name].initial = default
        forget = self.fields.pop("forget")
        if self.saved_secrets:
            forget.choices = [(key, f"Remove the {describe_secret(key)}") for key in self.saved_secrets]  # type: ignore[attr-defined]
            self.fields["forget"] = forget
        if "url" not in self.spec_class.model_fields:
            del self.fields["proxy"], self.fields["ca"], self.fields["requests_per_minute"]
        self.options = (*self.options, "requests_per_minute", "proxy", "ca")
        last = ["forget", "timeout", "concurrency"]
        self.order_fields([name for name in self.fields if name not in last] + last)

    def collect(self) -> dict[str, Any]:
        return super().collect() | {"kind": self.spec_class.key}

    def entered_secrets(self) -> Secrets:
        return dict(self.cleaned_data.get("secret_headers", {}))

    def check(self, spec: E) -> None:
        if type(self.record)._default_manager.filter(name=spec.name).exclude(pk=self.record.pk).exists():
            self.refuse("name", "This name is taken.")
        self.spec, in_address = spec.without_secrets()
        entered = in_address | self.entered_secrets()
        dropped = {key.lower() for key in [*self.cleaned_data.get("forget", []), *entered]}
        kept = {key: value for key, value in self.saved_secrets.items() if key.lower() not in dropped}
        if self.saved and self.saved.destinations != spec.destinations:
            self.cleared, kept = [describe_secret(key) for key in kept], {}
        self.secrets = kept | entered

    def save(self) -> None:
        sealed = self.record.sealed_secrets
        is_same = self.secrets == ({} if self.unreadable else self.record.secrets)
        # For the audit trail, in which the noun and the name follow.
        self.deed = ("changed" if self.record.pk else "added") + " the {} {}" + ("" if is_same else " and its secrets")
        self.record.store(self.spec.as_data(), self.secrets)
        if self.unreadable and not self.secrets and self.saved and self.saved.destinations == self.spec.destinations:
            # The right key may yet be put back.
            self.record.sealed_secrets = sealed
            self.record.save(update_fields=["sealed_secrets"])

    @property
    def kind_label(self) -> str:
        return self.spec_class.label

    @property
    def title(self) -> str:
        return self.record.name or f"New: {self.kind_label}"

    @property
    def saved_message(self) -> str:
        message = f"Saved {self.spec.name}."
        if self.cleared:
            message += f" Its address changed, so these secrets were removed: {', '.join(self.cleared)}."
        return message

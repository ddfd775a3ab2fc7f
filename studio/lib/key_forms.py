"""The form of a bot or provider that takes an API key."""

from typing import Any

from django import forms

from studio.lib.endpoint_forms import E, EndpointForm
from studio.lib.endpoints import Secrets, header_value


def key_field(help_text: str, label: str = "API key") -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": "new-password"})
    help_text = f"{help_text} Stored encrypted and never shown again."
    return forms.CharField(label=label, required=False, widget=widget, help_text=help_text)


class KeyForm(EndpointForm[E]):
    """A subclass declares `api_key = key_field(…)`."""

    # The key's name among the secrets.
    key_place = "api_key"

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.key_place in self.saved_secrets:
            self.fields["api_key"].help_text = "A key is saved. Leave this empty to keep it."

    def clean_api_key(self) -> str:
        try:
            return header_value(self.cleaned_data["api_key"])
        except ValueError:
            raise forms.ValidationError("A key is one line, without invisible characters.") from None

    def entered_secrets(self) -> Secrets:
        key = self.cleaned_data["api_key"]
        return super().entered_secrets() | ({self.key_place: key} if key else {})

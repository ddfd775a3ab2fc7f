import re
from typing import Any

from django import forms
from django.core.validators import validate_email

from runs.models import WAITING, Destination
from studio.lib.endpoints import web_address
from studio.lib.fields import seal
from studio.lib.forms import Growing

MOST_RECIPIENTS = 50


class DestinationForm(forms.Form):
    name = forms.CharField(max_length=200, help_text="What authors see when they choose whom a schedule tells.")

    def __init__(self, data: Any, record: Destination) -> None:
        super().__init__(data, initial={"name": record.name, "to": ", ".join(record.recipients)}, label_suffix="")
        self.record = record

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        if Destination.objects.filter(name=name).exclude(pk=self.record.pk).exists():
            raise forms.ValidationError("Another destination has this name.")
        return name

    def save(self) -> None:
        self.record.name = self.cleaned_data["name"]
        self.record.save()


class WebhookForm(DestinationForm):
    url = forms.CharField(
        label="Webhook address",
        max_length=4000,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text="A Slack incoming webhook, or one that works alike. Stored encrypted and never shown again.",
    )

    def __init__(self, data: Any, record: Destination) -> None:
        super().__init__(data, record)
        if record.pk:
            self.fields["url"].required = False
            self.fields["url"].help_text = "An address is saved. Leave this empty to keep it."

    def clean_url(self) -> str:
        try:
            return web_address(self.cleaned_data["url"]) if self.cleaned_data["url"] else ""
        except ValueError:
            # Not in the error's own words, which may quote the address.
            raise forms.ValidationError("It must be a whole address that starts with https:// or http://.") from None

    def save(self) -> None:
        if self.cleaned_data["url"]:
            self.record.sealed_secrets = seal({"url": self.cleaned_data["url"]})
        super().save()


class EmailForm(DestinationForm):
    to = forms.CharField(label="Email addresses", widget=Growing(), help_text="With commas between them.")

    def clean_to(self) -> list[str]:
        addresses = list({a.lower(): a for a in re.findall(r"[^\s,;]+", self.cleaned_data["to"])}.values())
        if not 0 < len(addresses) <= MOST_RECIPIENTS:
            raise forms.ValidationError(f"Give between 1 and {MOST_RECIPIENTS} addresses.")
        for address in addresses:
            try:
                validate_email(address)
            except forms.ValidationError:
                raise forms.ValidationError(f"“{address[:100]}” is not an email address.") from None
        return addresses

    def save(self) -> None:
        self.record.recipients = self.cleaned_data["to"]
        super().save()
        self.record.deliveries.filter(status=WAITING).exclude(recipient__in=self.record.recipients).delete()


FORMS: dict[str, type[DestinationForm]] = {Destination.Kind.WEBHOOK: WebhookForm, Destination.Kind.EMAIL: EmailForm}

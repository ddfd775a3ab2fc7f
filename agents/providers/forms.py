from typing import Any

from django import forms
from django.http import Http404

from agents.models import Provider
from agents.providers import PROVIDERS, ProviderSpec
from studio.lib.endpoint_forms import address_field
from studio.lib.key_forms import KeyForm, key_field
from studio.lib.web import Request, word


class ProviderForm(KeyForm[ProviderSpec]):
    options = ("max_tokens",)

    model = forms.CharField(max_length=200, help_text="As the provider spells it. On Azure, the deployment's name.")
    url = address_field("", required=False)
    api_key = key_field("A local server may need none.")
    input_price = forms.FloatField(label="Price of a million input tokens, in dollars", required=False)
    output_price = forms.FloatField(
        label="Price of a million output tokens, in dollars",
        required=False,
        help_text="With both prices, runs show their cost.",
    )
    max_tokens = forms.IntegerField(label="Longest answer, in tokens", help_text="A model's thinking counts too.")

    def __init__(self, kind: type[ProviderSpec], *args: Any, **kwargs: Any) -> None:
        self.spec_class = kind
        super().__init__(*args, **kwargs)
        self.fields["url"].help_text = f"Leave it empty for {kind.hosted_url}."


def provider_form(request: Request, provider: Provider) -> ProviderForm:
    kind = PROVIDERS.get(provider.settings["kind"] if provider.pk else word(request, "kind"))
    if kind is None:
        raise Http404
    return ProviderForm(kind, request.POST or None, record=provider, saved=provider.spec if provider.pk else None)

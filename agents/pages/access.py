"""What scripts may do: the hosts that they can call, and whether they run at all where the walls are weak."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from agents import shared
from agents.models import AllowedHost, WeakIsolationConsent
from agents.sandbox import Isolation, SandboxError, normalise_host
from studio.accounts.access import allow
from studio.accounts.audit import Topic, record
from studio.accounts.models import Role
from studio.lib.endpoint_forms import SecretHeadersField, describe_secret
from studio.lib.fields import UnreadableSecretError, seal
from studio.lib.loop import wait_for
from studio.lib.web import Request, go, render_form, submitted, tell, word


class HostForm(forms.Form):
    """A saved host cannot be changed, so its secrets never follow it to another."""

    host = forms.CharField(
        max_length=300, help_text="Such as api.example.com, or 127.0.0.1:9000 for one port. Subdomains are separate."
    )
    secret_headers = SecretHeadersField()
    forget = forms.MultipleChoiceField(label="Saved secrets", required=False, widget=forms.CheckboxSelectMultiple)

    def __init__(self, data: Any, record: AllowedHost) -> None:
        super().__init__(data, initial={"host": record.host}, label_suffix="")
        self.record = record
        self.fields["host"].disabled = bool(record.pk)
        try:
            self.secrets = record.secrets
        except UnreadableSecretError:
            self.secrets = {}
        self.fields["forget"].choices = [(key, f"Remove the {describe_secret(key)}") for key in self.secrets]  # type: ignore[attr-defined]
        if not self.secrets:
            del self.fields["forget"]

    def clean_host(self) -> str:
        try:
            host = normalise_host(self.cleaned_data["host"])
        except ValueError as error:
            raise forms.ValidationError(str(error)) from None
        if AllowedHost.objects.filter(host=host).exclude(pk=self.record.pk).exists():
            raise forms.ValidationError(f"{host} is allowed already.")
        return host

    def save(self) -> None:
        entered = self.cleaned_data["secret_headers"]
        dropped = {key.lower() for key in [*self.cleaned_data.get("forget", []), *entered]}
        if dropped:
            kept = {key: value for key, value in self.secrets.items() if key.lower() not in dropped}
            self.record.sealed_secrets = seal(kept | entered)
        self.record.host = self.cleaned_data["host"]
        self.record.save()


def _secrets_of(host: AllowedHost) -> str:
    try:
        return ", ".join(key.partition(":")[2] for key in host.secrets)
    except UnreadableSecretError as error:
        return str(error)


@allow(get=Role.VIEWER)
def script_access(request: Request) -> HttpResponse:
    try:
        isolation = wait_for(shared.sandbox().isolation())
    except SandboxError as error:
        isolation = Isolation(False, str(error))
    hosts = [(host, _secrets_of(host)) for host in AllowedHost.objects.all()]
    context = {"hosts": hosts, "isolation": isolation, "consent": WeakIsolationConsent.objects.first()}
    return render(request, "agents/access.html", context)


@allow(get=Role.ADMIN, post=Role.ADMIN)
def edit_host(request: Request, pk: int | None = None) -> HttpResponse:
    allowed = get_object_or_404(AllowedHost, pk=pk) if pk else AllowedHost()
    form = HostForm(submitted(request), allowed)
    if form.is_valid():
        form.save()
        deed = "changed the secrets that scripts send to {}" if pk else "allowed scripts to call {}"
        record(Topic.SET_UP, deed, allowed.host)
        tell(request, f"Scripts may call {allowed.host}.")
        return go(request, "script-access")
    return render_form(request, "agents/host.html", {"form": form})


@allow(post=Role.ADMIN)
def delete_host(request: Request, pk: int) -> HttpResponse:
    host = get_object_or_404(AllowedHost, pk=pk)
    host.delete()
    record(Topic.SET_UP, "stopped scripts from calling {}", host.host)
    tell(request, f"Removed {host.host} and its secrets.")
    return redirect("script-access")


@allow(post=Role.ADMIN)
def consent(request: Request) -> HttpResponse:
    WeakIsolationConsent.objects.all().delete()
    if word(request, "agree"):
        WeakIsolationConsent.objects.create(given_by=request.user.name)
    record(Topic.SET_UP, "switched scripts {} under weak isolation", "on" if word(request, "agree") else "off")
    return redirect("script-access")

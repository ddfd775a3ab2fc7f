from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from agents.models import Agent, Provider
from agents.providers import PROVIDERS
from agents.providers.forms import provider_form
from studio.accounts.access import allow
from studio.accounts.audit import Topic, record
from studio.accounts.models import Role
from studio.lib.web import Request, go, render_form, tell, warn


@allow(get=Role.VIEWER)
def providers(request: Request) -> HttpResponse:
    kinds = [{"key": kind.key, "label": kind.label, "summary": kind.summary} for kind in PROVIDERS.values()]
    return render(request, "providers/list.html", {"providers": Provider.objects.all(), "kinds": kinds})


@allow(get=Role.ADMIN, post=Role.ADMIN)
def edit_provider(request: Request, pk: int | None = None) -> HttpResponse:
    form = provider_form(request, get_object_or_404(Provider, pk=pk) if pk else Provider())
    if form.is_valid():
        form.save()
        record(Topic.SET_UP, form.deed, "model", form.record)
        tell(request, form.saved_message)
        return go(request, "providers")
    return render_form(request, "forms/fields.html" if request.htmx else "providers/edit.html", {"form": form})


@allow(post=Role.ADMIN)
@transaction.atomic
def make_default(request: Request, pk: int) -> HttpResponse:
    provider = get_object_or_404(Provider, pk=pk)
    Provider.objects.update(is_default=False)
    Provider.objects.filter(pk=pk).update(is_default=True)
    record(Topic.SET_UP, "made {} the default model", provider)
    tell(request, f"{provider.name} is now the default.")
    return redirect("providers")


@allow(post=Role.ADMIN)
@transaction.atomic
def delete_provider(request: Request, pk: int) -> HttpResponse:
    provider = get_object_or_404(Provider, pk=pk)
    if users := list(Agent.objects.filter(current__provider=provider).values_list("name", flat=True)):
        warn(request, f"{provider.name} is used by {', '.join(users)}. Give those another model first.")
    elif provider.is_default and Provider.objects.exclude(pk=pk).exists():
        warn(request, f"{provider.name} is the default. Make another one the default first.")
    else:
        provider.delete()
        record(Topic.SET_UP, "deleted the model {}", provider)
        tell(request, f"Deleted {provider.name}.")
    return redirect("providers")

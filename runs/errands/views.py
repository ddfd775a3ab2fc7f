from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from agents.models import Provider
from agents.providers.forms import provider_form
from runs.engine.plan import Credentials, Plan
from runs.errands.asking import send_errand, show_errand
from studio.accounts.access import allow
from studio.accounts.models import Role
from studio.bots.forms import bot_form
from studio.bots.models import Bot
from studio.lib.web import INVALID, Request, word


@allow(post=Role.ADMIN)
def try_bot(request: Request, pk: int | None = None) -> HttpResponse:
    """Tries the form as it stands, saved or not."""
    form = bot_form(request, get_object_or_404(Bot, pk=pk) if pk else Bot())
    if not form.is_valid():
        return render(request, "errands/form_faults.html", {"form": form}, status=INVALID)
    plan = Plan(bot=form.spec, credentials=Credentials(bot=form.secrets))
    return show_errand(request, send_errand(request, "try_bot", plan, message=word(request, "trial") or "Hello"))


@allow(post=Role.ADMIN)
def try_provider(request: Request, pk: int | None = None) -> HttpResponse:
    form = provider_form(request, get_object_or_404(Provider, pk=pk) if pk else Provider())
    if not form.is_valid():
        return render(request, "errands/form_faults.html", {"form": form}, status=INVALID)
    name = form.spec.name
    plan = Plan(providers=[form.spec], default_provider=name, credentials=Credentials(providers={name: form.secrets}))
    return show_errand(request, send_errand(request, "try_provider", plan))

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from studio.accounts.access import allow
from studio.accounts.models import Role
from studio.bots.connectors import CONNECTORS
from studio.bots.forms import bot_form
from studio.bots.models import Bot
from studio.lib.web import Request, go, render_form, tell


@allow(get=Role.VIEWER)
def bots(request: Request) -> HttpResponse:
    kinds = [{"key": kind.key, "label": kind.label, "summary": kind.summary} for kind in CONNECTORS.values()]
    return render(request, "bots/list.html", {"bots": Bot.objects.all(), "kinds": kinds})


@allow(get=Role.ADMIN, post=Role.ADMIN)
def edit_bot(request: Request, pk: int | None = None) -> HttpResponse:
    bot = get_object_or_404(Bot, pk=pk) if pk else Bot()
    form = bot_form(request, bot)
    if form.is_valid():
        form.save()
        tell(request, form.saved_message)
        return go(request, "bots")
    return render_form(request, "forms/fields.html" if request.htmx else "bots/edit.html", {"form": form})


@allow(post=Role.ADMIN)
def delete_bot(request: Request, pk: int) -> HttpResponse:
    bot = get_object_or_404(Bot, pk=pk)
    bot.delete()
    tell(request, f"Deleted {bot.name}. Its runs are kept.")
    return redirect("bots")

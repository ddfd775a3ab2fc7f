from urllib.parse import urlsplit

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme

from studio.accounts.access import allow
from studio.accounts.audit import Topic, record
from studio.accounts.models import Role
from studio.bots.connectors import CONNECTORS
from studio.bots.connectors.http.form import HttpBotForm
from studio.bots.connectors.http.pasting import Paste
from studio.bots.forms import bot_form
from studio.bots.models import Bot, untested_bot
from studio.lib.web import Request, go, render_form, tell, word


@allow(get=Role.VIEWER)
def bots(request: Request) -> HttpResponse:
    kinds = [{"key": kind.key, "label": kind.label, "summary": kind.summary} for kind in CONNECTORS.values()]
    context = {"bots": Bot.objects.all(), "kinds": kinds, "untested": untested_bot()}
    return render(request, "bots/list.html", context)


def _way_back(request: Request) -> str:
    back = word(request, "next")
    return back if back.startswith("/") and url_has_allowed_host_and_scheme(back, None) else reverse("bots")


@allow(get=Role.ADMIN, post=Role.ADMIN)
def edit_bot(request: Request, pk: int | None = None) -> HttpResponse:
    bot = get_object_or_404(Bot, pk=pk) if pk else Bot()
    form = bot_form(request, bot)
    if form.is_valid():
        form.save()
        record(Topic.SET_UP, form.deed, "bot", bot)
        tell(request, form.saved_message)
        return go(request, _way_back(request))
    context = {"form": form, "back": _way_back(request)}
    if pk and (answer := word(request, "answer")):
        context["stored_answer_url"] = reverse(
            "map-stored-answer", args=[pk], query={"answer": answer, "guess": "first"}
        )
    return render_form(request, "forms/fields.html" if request.htmx else "bots/edit.html", context)


@allow(post=Role.ADMIN)
def read_curl(request: Request) -> HttpResponse:
    """Fills the form from a pasted command. Its secrets stay in the command until the form is sent."""
    command = word(request, "curl")
    if not command:
        return HttpResponse()
    try:
        paste = Paste(command, request.POST if word(request, "pointed") else {})
    except ValueError as error:
        return render(request, "bots/spots.html", {"fault": str(error)})
    named = {} if word(request, "name") else {"name": urlsplit(paste.settings["url"]).netloc}
    form = HttpBotForm(record=Bot(), initial=paste.settings | named)
    return render(request, "bots/spots.html", {"paste": paste, "fields": [form[name] for name in form.initial]})


@allow(post=Role.ADMIN)
def delete_bot(request: Request, pk: int) -> HttpResponse:
    bot = get_object_or_404(Bot, pk=pk)
    bot.delete()
    record(Topic.SET_UP, "deleted the bot {}", bot)
    tell(request, f"Deleted {bot.name}. Its runs are kept.")
    return redirect("bots")

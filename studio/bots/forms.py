from django.http import Http404

from studio.bots.connectors import CONNECTORS
from studio.bots.models import Bot
from studio.bots.spec import BotSpec
from studio.lib.endpoint_forms import EndpointForm
from studio.lib.forms import form_beside
from studio.lib.web import Request, word


def bot_form(request: Request, bot: Bot) -> EndpointForm[BotSpec]:
    kind = CONNECTORS.get(bot.settings["kind"] if bot.pk else word(request, "kind"))
    if kind is None:
        raise Http404
    form: EndpointForm[BotSpec] = form_beside(kind)(
        request.POST or None, record=bot, saved=bot.spec if bot.pk else None
    )
    return form

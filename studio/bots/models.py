from django.urls import reverse

from studio.bots.connectors import CONNECTORS
from studio.bots.spec import BotSpec
from studio.lib.fields import SavedEndpoint


class Bot(SavedEndpoint):
    def get_absolute_url(self) -> str:
        return reverse("bot", args=[self.pk])

    @property
    def spec(self) -> BotSpec:
        return CONNECTORS[self.settings["kind"]].model_validate(self.settings)


def newest_bot() -> Bot | None:
    """The likeliest for a suite that has none. The oldest is the demo bot."""
    return Bot.objects.order_by("-pk").first()


def untested_bot() -> Bot | None:
    """The newest bot, until a suite or a run has used it."""
    bot = newest_bot()
    return bot if bot and not (bot.suites.exists() or bot.runs.exists()) else None

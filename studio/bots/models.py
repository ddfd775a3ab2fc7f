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

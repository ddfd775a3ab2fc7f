from collections.abc import Iterable

from django.db import models
from django.urls import reverse

from studio.bots.connectors import CONNECTORS
from studio.bots.spec import BotSpec
from studio.lib.conversation import Reply, event_name
from studio.lib.fields import SavedEndpoint

MOST_SEEN_NAMES = 2000


class Bot(SavedEndpoint):
    def get_absolute_url(self) -> str:
        return reverse("bot", args=[self.pk])

    @property
    def spec(self) -> BotSpec:
        return CONNECTORS[self.settings["kind"]].model_validate(self.settings)


class SeenName(models.Model):
    """A slot, tool, event or button that a bot has been seen to use. The editor offers these."""

    bot = models.ForeignKey(Bot, models.CASCADE, related_name="seen_names")
    part = models.CharField(max_length=20)
    name = models.CharField(max_length=200)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["bot", "part", "name"], name="one_seen_name")]


def names_in(reply: Reply) -> set[tuple[str, str]]:
    return {
        *(("slots", name) for name in reply.slots or ()),
        *(("tool_calls", call["name"]) for call in reply.tool_calls or ()),
        *(("events", event_name(event)) for event in reply.events or ()),
        *(("buttons", button["title"]) for button in reply.buttons or ()),
    }


def remember_names(bot_id: int | None, names: Iterable[tuple[str, str]]) -> None:
    if bot_id is None or not Bot.objects.filter(pk=bot_id).exists():
        return
    room = max(0, MOST_SEEN_NAMES - SeenName.objects.filter(bot_id=bot_id).count())
    new = [SeenName(bot_id=bot_id, part=part, name=name) for part, name in sorted(names) if len(name) <= 200]
    SeenName.objects.bulk_create(new[:room], ignore_conflicts=True)

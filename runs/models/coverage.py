"""What each bot is known to have."""

from collections import defaultdict

from django.db import models

from runs.models.results import TurnResult
from studio.bots.models import Bot
from studio.lib.fields import JsonText
from studio.suites.models import Case

# Of one topic, so that buttons with ever new titles leave room for the rest.
MOST_NAMES = 2000
LONGEST_NAME = 200
_PART_OF_TOPIC = {"slots": "slots", "tools": "tool_calls", "events": "events", "buttons": "buttons"}


class Inventory(models.Model):
    bot = models.OneToOneField(Bot, models.CASCADE, related_name="+")
    # Names by topic: those that a person entered, and those that the bot gave when it was asked.
    entered = JsonText(default=dict)
    fetched = JsonText(default=dict)
    fetched_at = models.DateTimeField(null=True)
    # Runs before this one have not been looked through for sightings. None if no run has.
    first_run_noted = models.PositiveBigIntegerField(null=True)


class Sightings(models.Manager["Sighting"]):
    def by_part(self) -> list[tuple[str, list[str]]]:
        """The names that the editor offers for each part of a reply."""
        names = defaultdict(list)
        for topic, name in self.filter(topic__in=_PART_OF_TOPIC).order_by("name").values_list("topic", "name"):
            names[_PART_OF_TOPIC[topic]].append(name)
        return list(names.items())


class Sighting(models.Model):
    """A name in a bot's replies, and a recent place where it was used: a turn of a run, or else a talk about a test."""

    bot = models.ForeignKey(Bot, models.CASCADE, related_name="sightings", db_index=False)
    # One of the topics of coverage, or "events" or "buttons".
    topic = models.CharField(max_length=20)
    name = models.CharField(max_length=LONGEST_NAME)
    # Both are None for a slot that never had a value. Either may be gone, so deleting a run need not look here.
    turn = models.ForeignKey(TurnResult, models.DO_NOTHING, null=True, db_constraint=False, related_name="+")
    case = models.ForeignKey(Case, models.DO_NOTHING, null=True, db_constraint=False, related_name="+")

    objects = Sightings()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["bot", "topic", "name"], name="one_sighting")]

"""What each bot is known to have."""

from django.db import models

from runs.models.results import TurnResult
from studio.bots.models import Bot
from studio.lib.fields import JsonText
from studio.suites.models import Case


class Inventory(models.Model):
    bot = models.OneToOneField(Bot, models.CASCADE, related_name="+")
    # Names by topic: those that a person entered, and those that the bot gave when it was asked.
    entered = JsonText(default=dict)
    fetched = JsonText(default=dict)
    fetched_at = models.DateTimeField(null=True)
    # Runs before this one have not been looked through for sightings. None if no run has.
    first_run_noted = models.PositiveBigIntegerField(null=True)


class Sighting(models.Model):
    """A recent place where a bot used a slot, tool, flow or intent: a turn of a run, or else a talk about a test."""

    bot = models.ForeignKey(Bot, models.CASCADE, related_name="sightings", db_index=False)
    topic = models.CharField(max_length=20)
    name = models.CharField(max_length=200)
    # Either may be gone. Deleting a run need not look here.
    turn = models.ForeignKey(TurnResult, models.DO_NOTHING, null=True, db_constraint=False, related_name="+")
    case = models.ForeignKey(Case, models.DO_NOTHING, null=True, db_constraint=False, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["bot", "topic", "name"], name="one_sighting")]

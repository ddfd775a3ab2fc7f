"""A test is a `Case` in code, since "test" means something else to Python's tools."""

from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from typing import Any

from django.db import models
from django.utils import timezone

from agents.models import Agent
from agents.spec import AgentName
from studio.bots.models import Bot
from studio.lib.fields import JsonText, Restorable
from studio.lib.placeholders import placeholder
from studio.lib.routes import path_to
from studio.lib.spec import new_id
from studio.suites.filling import Filling, fillings
from studio.suites.spec import TurnSettings
from studio.suites.watching import PartOfCase, RestorablePart

# A test that was given no name. It takes that of its first message.
UNTITLED = "Untitled test"


class Suite(Restorable):
    uid = models.CharField(max_length=64, unique=True, default=new_id)
    name = models.CharField(max_length=200)
    bot = models.ForeignKey(Bot, models.SET_NULL, null=True, related_name="suites")
    # When a test was last edited, added or taken out.
    tests_changed_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["name"]

    def get_absolute_url(self) -> str:
        # Spelt out, since `reverse` would make `turnproof run` import every view.
        return f"/suites/{self.pk}/"

    def note_change_of_tests(self) -> None:
        Suite.everything.filter(pk=self.pk).update(tests_changed_at=timezone.now())


class Case(RestorablePart):
    path_to_case = ("pk",)

    suite = models.ForeignKey(Suite, models.CASCADE, related_name="cases")
    uid = models.CharField(max_length=64, default=new_id)
    position = models.PositiveIntegerField()
    name = models.CharField(max_length=200)
    # The rest of CaseSettings, as in a suite file.
    settings = JsonText(default=dict)
    # Hashes of what it held when it was last imported from an outside format.
    imprint = models.TextField(default="")

    class Meta:
        ordering = ["position", "pk"]
        indexes = [models.Index(fields=["suite", "position"])]
        constraints = [models.UniqueConstraint(fields=["suite", "uid"], name="one_case_of_an_id")]

    def get_absolute_url(self) -> str:
        return path_to("case", self.pk)

    @classmethod
    def is_content(cls, fields: Collection[str]) -> bool:
        """Its place, and whether it is deleted, are its suite's affair."""
        return "name" in fields or "settings" in fields

    @property
    def own_data(self) -> dict[str, Any]:
        return {"name": self.name, "tags": [tag.name for tag in self.tags.all()], **self.settings}

    @cached_property
    def fillings(self) -> list[Filling]:
        return list(fillings(self.settings.get("variables", {}), self.settings.get("rows")))

    @property
    def placeholders(self) -> list[str]:
        first = self.fillings[0]
        return [placeholder(name) for name in dict.fromkeys([*first.columns, *first.variables])]

    def filling(self, row_id: str) -> Filling:
        """That row's, or else the first."""
        return next((filling for filling in self.fillings if filling.row_id == row_id), self.fillings[0])

    def set_tags(self, names: Iterable[str]) -> None:
        self.tags.all().delete()
        Tag.objects.bulk_create(Tag(case=self, name=name) for name in names)


class Tag(PartOfCase):
    path_to_case = ("case_id",)

    case = models.ForeignKey(Case, models.CASCADE, related_name="tags")
    name = models.CharField(max_length=200, db_index=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["case", "name"], name="one_tag_of_a_name")]


def turn_data(uid: str, user: str, simulator: str | None, settings: dict[str, Any]) -> dict[str, Any]:
    """A stored turn as a suite file holds it, without its conditions."""
    return {"id": uid, "user": user, **({"simulate": simulator} if simulator else {}), **settings}


class Turn(RestorablePart):
    path_to_case = ("case_id",)

    case = models.ForeignKey(Case, models.CASCADE, related_name="turns")
    uid = models.CharField(max_length=64, default=new_id)
    position = models.PositiveIntegerField()
    user = models.TextField()
    simulator = models.ForeignKey(Agent, models.PROTECT, null=True, related_name="turns")
    # The rest of TurnSettings, as in a suite file.
    settings = JsonText(default=dict)

    class Meta:
        ordering = ["position", "pk"]
        constraints = [models.UniqueConstraint(fields=["case", "uid"], name="one_turn_of_an_id")]

    @property
    def spec(self) -> TurnSettings:
        name = self.simulator.name if self.simulator else None
        return TurnSettings(**turn_data(self.uid, self.user, name, self.settings))

    def take(self, spec: TurnSettings, agents: Mapping[AgentName, Agent]) -> None:
        self.user, self.simulator = spec.user, agents[spec.agent] if spec.agent else None
        self.settings = spec.model_dump(exclude_defaults=True, exclude={"id", "user", "simulate", "conditions"})

    @property
    def is_greeting(self) -> bool:
        return bool(self.settings.get("greeting"))


def next_position(siblings: Any) -> int:
    last: int | None = siblings.aggregate(last=models.Max("position"))["last"]
    return 0 if last is None else last + 1

import json
from collections.abc import Collection, Mapping
from functools import cached_property
from typing import Any

from django.db import models

from agents.models import Agent
from agents.spec import AgentName
from conditions.kinds import KINDS
from conditions.spec import ConditionSpec
from studio.lib.conversation import fingerprint
from studio.lib.fields import JsonText
from studio.lib.spec import new_id
from studio.suites.models import Case, Turn
from studio.suites.watching import RestorablePart


def condition_data(uid: str, kind: str, agent_name: str | None, settings: dict[str, Any]) -> dict[str, Any]:
    """A stored condition as a suite file holds it."""
    return {"id": uid, **({kind: agent_name} if agent_name else {}), **settings}


def footprint_of(spec: ConditionSpec) -> str:
    return json.dumps([spec.subjects, list(spec.sights({}))], ensure_ascii=False)


class Condition(RestorablePart):
    path_to_case = ("turn", "case_id")

    turn = models.ForeignKey(Turn, models.CASCADE, related_name="conditions")
    uid = models.CharField(max_length=64, default=new_id)
    position = models.PositiveIntegerField()
    kind = models.CharField(max_length=40)
    agent = models.ForeignKey(Agent, models.PROTECT, null=True, related_name="conditions")
    # As in a suite file, without the id and the agent's name.
    settings = JsonText()
    # What it checks and needs to see, in a form that thousands of conditions share. "" until it is worked out.
    footprint = models.TextField(default="")

    class Meta:
        ordering = ["position", "pk"]
        indexes = [models.Index(fields=["footprint", "deleted_at", "turn"], name="conditions_by_footprint")]
        constraints = [models.UniqueConstraint(fields=["turn", "uid"], name="one_condition_of_an_id")]

    @classmethod
    def is_content(cls, fields: Collection[str]) -> bool:
        return set(fields) != {"footprint"}

    @property
    def case(self) -> Case:
        return self.turn.case

    @property
    def data(self) -> dict[str, Any]:
        return condition_data(self.uid, self.kind, self.agent.name if self.agent else None, self.settings)

    @cached_property
    def spec(self) -> ConditionSpec:
        return KINDS[self.kind].model_validate(self.data)

    @property
    def revision(self) -> str:
        return fingerprint([self.kind, self.agent_id, self.settings])

    def take(self, spec: ConditionSpec, agents: Mapping[AgentName, Agent]) -> None:
        self.kind = spec.key
        self.agent = agents[spec.agent] if spec.agent else None
        self.footprint = footprint_of(spec)
        left_out = ("id", spec.key) if spec.agent else ("id",)
        self.settings = {key: value for key, value in spec.as_data().items() if key not in left_out}

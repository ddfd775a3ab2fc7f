"""The places where a suite checks less than it seems to."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from agents.models import Agent, published_agents
from conditions.kinds import KINDS, read_condition
from conditions.models import Condition
from conditions.subjects import Subject
from runs.coverage.footprints import footprints, in_suites
from runs.models import Review, Run, TurnResult
from runs.simulations import replies_in
from studio.bots.models import Bot
from studio.lib.conversation import PARTS
from studio.lib.placeholders import names_in
from studio.suites.models import Suite

MOST_LISTED = 50
REPLIES_READ = 50
UNSEEN_TOOL = "It was not given the tool {} and has not been seen to call it."


@dataclass
class Listing:
    """The first few, and whether there are more."""

    found: list[Any]

    @property
    def shown(self) -> list[Any]:
        return self.found[:MOST_LISTED]

    @property
    def has_more(self) -> bool:
        return len(self.found) > MOST_LISTED


def without_conditions(suite: Suite) -> Listing:
    conditions = Condition.objects.filter(turn__case=OuterRef("pk"), turn__deleted_at=None)
    return Listing(list(suite.cases.filter(~Exists(conditions)).only("name", "suite")[: MOST_LISTED + 1]))


def _unreported(bot: Bot) -> dict[str, str]:
    """What its settings rule out, and what it left out of every reply lately."""
    runs = bot.runs.filter(replies__gt=0, replied_at__gt=bot.changed_at).exclude(scope=Run.Scope.REGRADE)
    reasons: dict[str, str] = {}
    if run := runs.only("bot").first():
        results = list(run.results.order_by().values_list("pk", flat=True)[:REPLIES_READ])
        stored = TurnResult.objects.filter(result__in=results).exclude(reply=None).values_list("reply", "simulation")
        replies = [reply for turn in stored[:REPLIES_READ] for reply in replies_in(*turn)]
        for part, label in PARTS.items():
            if replies and all(part in reply.unreported for reply in replies):
                reasons[part] = f"It left {label} out of every reply that was looked at in run {run.pk}."
    return reasons | {str(sight): reason for sight, reason in bot.spec.blind_spots.items()}


def _visible_tools(bot: Bot) -> set[str] | None:
    if (given := bot.spec.visible_tools) is None:
        return None
    return {*given, *bot.sightings.filter(topic="tools").values_list("name", flat=True)}


def unreportable(suite: Suite, bot: Bot | None) -> Listing:
    """Conditions that would be errors on this bot, each with the reason."""
    reasons, visible = (_unreported(bot), _visible_tools(bot)) if bot else ({}, None)
    if not reasons and visible is None:
        return Listing([])

    def why(sights: Iterable[str], subjects: Iterable[Subject]) -> str:
        tools = (name for topic, name, _ in subjects if topic == "tools" and not any(names_in(name)))
        unseen = (UNSEEN_TOOL.format(name) for name in tools if visible is not None and name not in visible)
        return next((reasons[sight] for sight in sights if sight in reasons), "") or next(unseen, "")

    agents = {name: agent.spec for name, agent in published_agents().items()}
    needy = [name for name in agents if name[0] in KINDS and why(read_condition(dict([name])).sights(agents), ())]
    blind = [found.text for found in footprints([suite.pk]) if why(found.sights, found.subjects)]
    conditions = in_suites([suite.pk]).select_related("turn__case", "agent").defer("turn__case__settings")
    found = list(conditions.filter(footprint__in=blind)[: MOST_LISTED + 1])
    if needy:
        by_name = conditions.filter(agent__name__in=[name for _, name in needy], kind__in={kind for kind, _ in needy})
        found += by_name[: MOST_LISTED + 1]
    found.sort(key=lambda condition: (condition.turn.case.position, condition.turn.position, condition.position))
    listed = [(condition, why(condition.spec.sights(agents), condition.spec.subjects)) for condition in found]
    return Listing([(condition, reason) for condition, reason in listed if reason])


def never_reviewed(suite: Suite) -> QuerySet[Agent]:
    is_used = Exists(in_suites([suite.pk]).filter(agent=OuterRef("pk")))
    return Agent.objects.filter(~Exists(Review.objects.filter(agent=OuterRef("pk"))), is_used, kind="judge")

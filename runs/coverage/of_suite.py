"""The places where a suite checks less than it seems to."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from agents.models import Agent, published_agents
from conditions.kinds import KINDS, read_condition
from conditions.models import Condition
from runs.coverage.footprints import footprints, in_suites
from runs.models import Review, Run, TurnResult
from studio.bots.models import Bot
from studio.lib.conversation import PARTS, Reply
from studio.suites.models import Suite

MOST_LISTED = 50
REPLIES_READ = 50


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
        stored = TurnResult.objects.filter(result__in=results).exclude(reply=None).values_list("reply", flat=True)
        replies = [Reply(**reply) for reply in stored[:REPLIES_READ]]
        for part, label in PARTS.items():
            if replies and all(part in reply.unreported for reply in replies):
                reasons[part] = f"It left {label} out of every reply that was looked at in run {run.pk}."
    return reasons | {str(sight): reason for sight, reason in bot.spec.blind_spots.items()}


def unreportable(suite: Suite, bot: Bot | None) -> Listing:
    """Conditions that would be errors on this bot, each with the reason."""
    if not (reasons := _unreported(bot) if bot else {}):
        return Listing([])
    agents = {name: agent.spec for name, agent in published_agents().items()}
    checkers = [name for name in agents if name[0] in KINDS]
    needy = [name for name in checkers if reasons.keys() & set(read_condition(dict([name])).sights(agents))]
    blind = [found.text for found in footprints([suite.pk]) if reasons.keys() & set(found.sights)]
    conditions = in_suites([suite.pk]).select_related("turn__case", "agent").defer("turn__case__settings")
    found = list(conditions.filter(footprint__in=blind)[: MOST_LISTED + 1])
    if needy:
        by_name = conditions.filter(agent__name__in=[name for _, name in needy], kind__in={kind for kind, _ in needy})
        found += by_name[: MOST_LISTED + 1]
    found.sort(key=lambda condition: (condition.turn.case.position, condition.turn.position, condition.position))
    listed = [(c, next((reasons[sight] for sight in c.spec.sights(agents) if sight in reasons), "")) for c in found]
    return Listing([(condition, reason) for condition, reason in listed if reason])


def never_reviewed(suite: Suite) -> QuerySet[Agent]:
    is_used = Exists(in_suites([suite.pk]).filter(agent=OuterRef("pk")))
    return Agent.objects.filter(~Exists(Review.objects.filter(agent=OuterRef("pk"))), is_used, kind="judge")

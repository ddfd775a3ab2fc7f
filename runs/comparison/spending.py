"""A run's tokens and cost, by the agent that used them."""

from dataclasses import dataclass

from django.db.models import Count, Sum

from agents.spec import SimulatorSpec
from conditions.kinds import KINDS
from runs.comparison.setups import Setup
from runs.models import Run


@dataclass
class Share:
    name: str
    kind: str
    version: int | None
    model: str
    # None for simulated users, who give none.
    verdicts: int | None
    tokens: int
    # None where the model has no price.
    cost: float | None


def shares_of(run: Run) -> list[Share]:
    """The most tokens first. A script that asks no model has none."""
    setup = Setup(run)
    sums = run.agent_verdicts.values_list("kind", "agent_name", "version").annotate(
        verdicts=Count("pk"), used=Sum("tokens"), paid=Sum("cost")
    )
    shares = []
    for kind, name, version, verdicts, tokens, cost in sums.order_by("-used", "agent_name"):
        if model := setup.model_of((kind, name) if name else None):
            known = cost if model.provider.is_priced(model.name) or not tokens else None
            label = KINDS[kind].label if name else ""
            shares.append(Share(name or "Semantic conditions", label, version, model.name, verdicts, tokens, known))
    return sorted([*shares, *_simulators(setup, shares)], key=lambda share: -share.tokens)


def _simulators(setup: Setup, others: list[Share]) -> list[Share]:
    """One share for them all: what is left over. Adding it up would mean reading every exchange."""
    names = [name for name, agent in setup.plan.agents.items() if isinstance(agent, SimulatorSpec)]
    models = list(filter(None, map(setup.model_of, names)))
    tokens = setup.run.tokens - sum(share.tokens for share in others)
    if not models or tokens <= 0:
        return []
    is_priced = all(model.provider.is_priced(model.name) for model in models)
    cost = max(0, setup.run.cost - sum(share.cost or 0 for share in others)) if is_priced else None
    played_by = ", ".join(sorted({model.name for model in models}))
    return [Share(", ".join(name for _, name in names), SimulatorSpec.label, None, played_by, None, tokens, cost)]

"""A run's tokens and cost, by the judge or script that used them."""

from dataclasses import dataclass

from django.db.models import Count, Sum

from conditions.kinds import KINDS
from runs.comparison.setups import Setup
from runs.models import Run


@dataclass
class Share:
    name: str
    kind: str
    version: int | None
    model: str
    verdicts: int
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
    return shares

from collections.abc import Mapping
from typing import Any

from django import template

from runs.comparison.links import result_link
from runs.comparison.trends import plots, recent_runs
from runs.review.originals import read_overrulings_of_runs
from studio.bots.models import Bot
from studio.suites.models import Suite

register = template.Library()
register.filter(result_link)


@register.filter
def at(values: Mapping[int, Any] | None, key: int) -> Any:
    return values.get(key) if values else None


@register.simple_tag
def trends(suite: Suite, bot: Bot | None) -> dict[str, Any]:
    runs = recent_runs(suite, bot) if bot else []
    read_overrulings_of_runs(runs)
    return {"runs": runs, "plots": plots(runs) if len(runs) > 1 else []}

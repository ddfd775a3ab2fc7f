"""How pages show what reviewers have said."""

from typing import Any

from django import template

from runs.models import Review
from runs.review.originals import as_it_was, overrulings_of
from runs.review.queue import waiting
from runs.review.reviews import model_verdicts

register = template.Library()
MOST_COUNTED = 99


@register.simple_tag
def opinions_on(place: tuple[int, int]) -> dict[str, Any]:
    """The verdict's own review, or else the newest of the very same request."""
    verdict = model_verdicts().filter(turn=place[0], index=place[1]).first()
    if verdict is None:
        return {}
    reviews = Review.objects.defer("conversation", "condition").order_by("-created_at")
    own = reviews.filter(verdict=verdict).first()
    twin = reviews.filter(request=verdict.request).first() if verdict.request and not own else None
    return {"verdict": verdict, "own": own, "twin": twin}


@register.simple_tag
def waiting_for_review() -> str:
    """Every page shows it, so it counts no further than it would show."""
    found = waiting().order_by()[: MOST_COUNTED + 1].count()
    return f"{MOST_COUNTED}+" if found > MOST_COUNTED else str(found or "")


register.filter(overrulings_of)
register.filter(as_it_was)

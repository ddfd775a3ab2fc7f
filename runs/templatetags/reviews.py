"""How pages show what reviewers have said."""

from typing import Any

from django import template

from runs.models import Review
from runs.review.reviews import model_verdicts

register = template.Library()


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

from functools import cache

from django.urls import reverse

_ANY_NUMBER = 987654321


@cache
def _shape(name: str, numbers: int) -> str:
    return reverse(name, args=[_ANY_NUMBER] * numbers).replace(str(_ANY_NUMBER), "%d")


def path_to(name: str, *numbers: int) -> str:
    """As `reverse`, for an address that a page has hundreds of."""
    return _shape(name, len(numbers)) % numbers

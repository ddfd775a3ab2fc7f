"""A long conversation is drawn a few turns at a time. The others are folded to a line, with their outcome."""

WHOLE_UP_TO, OPEN_AT_ONCE = 12, 6
# How many turns before the wanted one are open.
_LEAD = 2


def open_turns(count: int, wanted: int, first: int | None = None) -> range:
    """Their numbers, from 1. Those from `first` on stay open while the wanted turn is among them."""
    if count <= WHOLE_UP_TO:
        return range(1, count + 1)
    if first is None or not first <= wanted < first + OPEN_AT_ONCE:
        first = wanted - _LEAD
    first = max(1, min(first, count - OPEN_AT_ONCE + 1))
    return range(first, first + OPEN_AT_ONCE)

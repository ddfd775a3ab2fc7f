from collections.abc import Sequence
from typing import Any


def put_in_order(items: Sequence[Any]) -> None:
    """Numbers saved rows by their place in `items`."""
    moved = []
    for position, item in enumerate(items):
        if item.position != position:
            item.position = position
            moved.append(item)
    if moved:
        type(moved[0]).everything.bulk_update(moved, ["position"])


def place(item: Any, siblings: Sequence[Any], position: int) -> None:
    others = [sibling for sibling in siblings if sibling.pk != item.pk]
    others.insert(max(0, position), item)
    put_in_order(others)

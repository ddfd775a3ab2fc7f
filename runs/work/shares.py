"""Divides each bot's and provider's limit among the processes that want it."""

import math
import time
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from django.db import connection, transaction
from django.db.models.functions import Now

from runs.models import Share, SharedLimit, standing_tokens

# A limit that does not divide evenly favours each process in turn, for this long.
TURN_SECONDS = 5


class Need(NamedTuple):
    size: int
    # The most requests that the process may have in flight, until it hears of its new share.
    held: int
    wanted: int
    urgent: int


def divide(needs: Mapping[str, Need]) -> dict[str, int]:
    """Urgent wishes first, then all wishes, then what is left over. Each is met as evenly as it can be."""
    left = min(need.size for need in needs.values())
    shares = dict.fromkeys(needs, 0)
    for field in ("urgent", "wanted", "size"):
        lacking = {token: max(0, getattr(need, field) - shares[token]) for token, need in needs.items()}
        for index, token in enumerate(sorted(lacking, key=lacking.__getitem__)):
            more = min(lacking[token], math.ceil(left / (len(lacking) - index)))
            shares[token] += more
            left -= more
    return shares


def _share(token: str, need: Need, others: dict[str, Need]) -> int:
    everyone = sorted((others | {token: need}).items())
    turn = int(time.time() / TURN_SECONDS) % len(everyone)
    shares = divide(dict(everyone[turn:] + everyone[:turn]))
    free = sum(shares.values()) - sum(other.held for other in others.values())
    return max(0, min(shares[token], free))


@lru_cache(maxsize=64)
def _query_of_shares(keys: frozenset[str]) -> tuple[str, Any]:
    """It is asked ten times a second, and building it takes far longer than answering it."""
    rows = Share.objects.filter(key__in=keys, holder__in=standing_tokens())
    return rows.values_list("key", "holder", *Need._fields).query.sql_with_params()


def _work_out(token: str, needs: Mapping[str, Need]) -> tuple[dict[str, int], dict[str, Need]]:
    """The process's shares, and the rows that it must write before it may use them."""
    stored: defaultdict[str, dict[str, Need]] = defaultdict(dict)
    with connection.cursor() as cursor:
        for key, holder, *numbers in cursor.execute(*_query_of_shares(frozenset(needs))).fetchall():
            stored[key][holder] = Need(*numbers)
    shares, changed = {}, {}
    for key, need in needs.items():
        own = stored[key].pop(token, None)
        shares[key] = _share(token, need, stored[key])
        row = need._replace(held=max(need.held, shares[key]))
        if not stored[key]:
            # Nobody is there to read its wishes, so they need not be written each time that they change.
            row = row._replace(wanted=need.size, urgent=0)
        if row != own:
            changed[key] = row
    return shares, changed


def _lock(keys: list[str]) -> None:
    SharedLimit.objects.bulk_create([SharedLimit(key) for key in sorted(keys)], ignore_conflicts=True)
    list(SharedLimit.objects.filter(key__in=keys).order_by("key").select_for_update())


def lease(token: str, needs: Mapping[str, Need], given_up: list[str]) -> dict[str, int]:
    """A share grows only into what the others have written that they no longer hold."""
    if given_up:
        Share.objects.filter(holder=token, key__in=given_up).delete()
    if not needs:
        return {}
    shares, changed = _work_out(token, needs)
    if changed:
        with transaction.atomic():
            _lock(list(needs))
            shares, changed = _work_out(token, needs)
            Share.objects.bulk_create(
                [Share(key=key, holder=token, **row._asdict()) for key, row in changed.items()],
                update_conflicts=True,
                update_fields=Need._fields,
                unique_fields=["key", "holder"],
            )
    return shares


@transaction.atomic
def book_start(key: str, spacing: float) -> float:
    """Takes the next free start under a rate limit, and gives the seconds until it."""
    _lock([key])
    limit = SharedLimit.objects.filter(key=key)
    free_from, clock = limit.annotate(clock=Now()).values_list("next_start", "clock").get()
    now: float = clock.timestamp()
    start: float = max(now, free_from)
    limit.update(next_start=start + spacing)
    return start - now

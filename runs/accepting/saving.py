"""Writes accepted values and takes them back, never over someone else's edit."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.db import transaction

from conditions.kinds import read_condition
from conditions.models import Condition
from runs.accepting.proposals import Proposal
from runs.models import Acceptance, Run
from studio.accounts.models import User
from studio.lib.conversation import fingerprint
from studio.suites.watching import announce

Change = tuple[int, dict[str, Any], dict[str, Any]]


def _replace(changes: Sequence[Change]) -> list[Change]:
    """Makes the changes whose condition is still as expected, and returns those."""
    found = Condition.everything.filter(pk__in=[pk for pk, _, _ in changes])
    # This locks the tests too.
    announce(found.values_list("turn__case", flat=True))
    conditions = found.in_bulk()
    made, alike = [], defaultdict(list)
    for pk, old, new in changes:
        condition = conditions.get(pk)
        if condition and fingerprint(condition.data | {"id": None}) == fingerprint(old | {"id": None}):
            condition.take(read_condition(new), {})
            alike[condition.revision].append(condition)
            made.append((pk, old, new))
    for group in alike.values():
        same = Condition.everything.filter(pk__in=[condition.pk for condition in group])
        same.update(settings=group[0].settings, footprint=group[0].footprint)
    return made


@transaction.atomic
def accept(run: Run, proposals: Sequence[Proposal], author: User) -> Acceptance | None:
    """None if every condition was edited in the last moment."""
    saved = Condition.objects.filter(turn__case__in={proposal.result.case_id for proposal in proposals})
    keys = {tuple(place): pk for pk, *place in saved.values_list("pk", "turn__case", "turn__uid", "uid")}
    changes = [
        (keys.get((p.result.case_id, p.turn_uid, p.before.id), 0), p.before.as_data(), p.after.as_data())
        for p in proposals
        if p.after
    ]
    if not (made := _replace(changes)):
        return None
    sentence = read_condition(made[0][1]).description
    return run.acceptances.create(author_name=author.name, condition=sentence, size=len(made), changes=made)


@transaction.atomic
def undo(acceptance: Acceptance) -> int:
    """How many conditions have their old value again."""
    was_there, _ = Acceptance.objects.filter(pk=acceptance.pk).delete()
    return len(_replace([(pk, new, old) for pk, old, new in acceptance.changes])) if was_there else 0

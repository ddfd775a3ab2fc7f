"""What accepting would do to the saved conditions behind some failures of a run."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, cast

from conditions.kinds import read_condition
from conditions.spec import ConditionSpec
from conditions.values import TYPE_NAMES
from conditions.verdicts import CannotAcceptError, Comparison
from runs.accepting.renewal import Hearing, renew, substance
from runs.accepting.scenes import scenes_at
from runs.comparison.blame import Failure
from runs.models import Result, Run, TurnResult
from runs.simulations import shortfall
from studio.exchange.document import CaseDocument
from studio.exchange.expansion import Instance, expand
from studio.exchange.loading import case_data
from studio.lib.conversation import Outcome
from studio.lib.loop import wait_for
from studio.suites.finding import live_cases

_OF_A_TURN = ("pk", "result_id", "repeat", "attempt", "position", "reply", "simulation", "is_altered", "verdicts")


@dataclass
class Proposal:
    result: Result
    turn_uid: str
    turn_number: int
    before: ConditionSpec
    after: ConditionSpec | None = None
    # Why it is left alone.
    reason: str = ""
    # Where the new value is of another type, which the two conditions' sentences may not show.
    retyped: Sequence[Comparison] = ()

    @cached_property
    def change(self) -> tuple[str, str | None]:
        return substance(self.before), substance(self.after) if self.after else None


@dataclass(eq=False)
class _Test:
    """A test as it is saved now, and as a run played it."""

    saved: dict[str, Any] | None
    # Each row's result and its turns.
    played: list[tuple[Result, list[TurnResult]]]

    @cached_property
    def document(self) -> CaseDocument:
        return CaseDocument.model_validate(self.saved)

    @cached_property
    def instances(self) -> dict[str, Instance]:
        return {instance.filling.row_id: instance for instance in expand(self.document)}

    def hearings(self, position: int, index: int, failed_at: int) -> tuple[Hearing, list[Hearing]]:
        """The reply that failed and the others, if the saved condition at this place still speaks of them all."""
        if self.instances.keys() != {result.row_uid for result, _ in self.played}:
            raise CannotAcceptError(
                "All rows share this condition, and this run did not play today’s rows. Run the test."
            )
        found: dict[int, Hearing] = {}
        for result, turns in self.played:
            if not result.is_finished:
                raise CannotAcceptError("The test is still running.")
            instance, then = self.instances[result.row_uid], _played_up_to(result.test, position)
            if instance.faults:
                raise CannotAcceptError(f"The test cannot be played as it stands. {instance.fault}")
            if _said(instance.test, position) != _said(then, position):
                raise CannotAcceptError("What the bot is told in this test has been edited since the run.")
            condition = instance.test.turns[position].conditions[index]
            if condition.as_data() not in [ran.as_data() for ran in then.turns[position].conditions]:
                raise CannotAcceptError("The condition has been changed since the run.")
            given = instance.filling.given
            found |= {turn.pk: Hearing(scene, given) for turn, scene in scenes_at(result, turns, position)}
        return found.pop(failed_at), list(found.values())

    async def complete(self, proposal: Proposal, failure: Failure) -> None:
        if not proposal.before.takes_new_value:
            raise CannotAcceptError("This kind of condition has no single expected value to replace.")
        if self.saved is None:
            raise CannotAcceptError("The test has been deleted.")
        turns = self.document.turns
        places = {(turn.id, c.id): (t, n) for t, turn in enumerate(turns) for n, c in enumerate(turn.conditions)}
        if (place := places.get((proposal.turn_uid, proposal.before.id))) is None:
            raise CannotAcceptError("The condition has been deleted or moved since the run.")
        if place[0] != failure.position:
            raise CannotAcceptError("What the bot is told in this test has been edited since the run.")
        hearings = self.hearings(*place, failure.turn_id)
        siblings = list(turns[place[0]].conditions)
        proposal.before = siblings.pop(place[1])
        proposal.after = await renew(proposal.before, siblings, *hearings)


def _retyped(verdict: dict[str, Any]) -> list[Comparison]:
    compared = (Comparison(*fields) for fields in verdict.get("comparisons", ()))
    return [each for each in compared if len({each.expected_type, each.actual_type} & set(TYPE_NAMES.values())) > 1]


def _played_up_to(test: dict[str, Any], position: int) -> CaseDocument:
    """With the conditions of that turn alone, since reading the others is most of the work."""
    *earlier, last = test["turns"][: position + 1]
    return CaseDocument.model_validate(test | {"turns": [*(turn | {"conditions": []} for turn in earlier), last]})


def _said(test: CaseDocument, position: int) -> list[Any]:
    return [test.slots, *(turn.stimulus for turn in test.turns[: position + 1])]


def _tests(run: Run, failures: list[Failure]) -> dict[int, _Test]:
    """By the id of each result."""
    results = list(Result.objects.filter(pk__in={failure.result_id for failure in failures}))
    if with_rows := {result.case_uid for result in results if result.row_uid}:
        results = [result for result in results if not result.row_uid] + list(
            run.results.filter(case_uid__in=with_rows)
        )
    saved = {} if run.file else case_data(live_cases().filter(pk__in={result.case_id or 0 for result in results}))
    turns = defaultdict(list)
    reached = max(failure.position for failure in failures)
    stored = TurnResult.objects.filter(result__in=[result.pk for result in results], position__lte=reached)
    # Rows with a model's attributes, since a model's instance is slow to make.
    for turn in cast(Iterable[TurnResult], stored.values_list(*_OF_A_TURN, named=True)):
        turns[turn.result_id].append(turn)
    tests: dict[str, _Test] = {}
    for result in results:
        test = tests.setdefault(result.case_uid, _Test(saved.get(result.case_id or 0), []))
        test.played.append((result, turns[result.pk]))
    return {result.pk: test for test in tests.values() for result, _ in test.played}


def propose(run: Run, failures: Iterable[Failure]) -> list[Proposal]:
    """One for each saved condition, however many rows it failed in."""
    failures = list(failures)
    tests = _tests(run, failures) if failures else {}
    played = {result.pk: (result, turns) for test in set(tests.values()) for result, turns in test.played}

    async def work_out() -> list[Proposal]:
        proposals: dict[tuple[str, int, int], Proposal] = {}
        for failure in failures:
            result, turns = played[failure.result_id]
            if (key := (result.case_uid, failure.position, failure.number)) in proposals:
                continue
            frozen = result.test["turns"][failure.position]
            before = read_condition(frozen["conditions"][failure.number])
            proposals[key] = proposal = Proposal(result, frozen.get("id", ""), failure.position + 1, before)
            try:
                if run.file:
                    raise CannotAcceptError("This run came from a file. Change the condition in that file.")
                turn = next(turn for turn in turns if turn.pk == failure.turn_id)
                if shortfall(turn.simulation):
                    raise CannotAcceptError("The simulated user ran out of messages, so the value may not be final.")
                if turn.verdicts[failure.number]["outcome"] != Outcome.FAILED:
                    raise CannotAcceptError("The condition itself did not fail, so there is no new value.")
                await tests[result.pk].complete(proposal, failure)
                proposal.retyped = _retyped(turn.verdicts[failure.number])
            except CannotAcceptError as error:
                proposal.reason = str(error)
        return list(proposals.values())

    return wait_for(work_out())


def alike(proposals: Iterable[Proposal]) -> list[list[Proposal]]:
    """Those with the same change or the same reason together, the most common first."""
    groups = defaultdict(list)
    for proposal in proposals:
        groups[proposal.reason or proposal.change].append(proposal)
    return sorted(groups.values(), key=len, reverse=True)

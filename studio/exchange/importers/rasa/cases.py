"""A test case and its steps, with the classic form's checks."""

from studio.exchange.importers.drafts import CaseDraft, SuiteDraft
from studio.exchange.importers.rasa.assertions import Assertions
from studio.exchange.importers.rasa.checks import Checks
from studio.exchange.importers.rasa.definitions import Definitions
from studio.exchange.importers.rasa.nodes import Node
from studio.lib.text import shorten

# Of several in one step, Rasa uses the first.
_KINDS = ("user", "slot_was_set", "slot_was_not_set", "bot", "utter")
_WITH_USER = ("metadata", "assertions", "assertion_order_enabled", "commands")


def add_case(suite: SuiteDraft, case: Node, definitions: Definitions, tags: list[str]) -> None:
    name = case.only("test_case", "steps", "fixtures", "metadata")["test_case"].name
    test = suite.test(case.at, shorten(name, 200), tags=tags)
    test.settings["slots"] = definitions.slots(case["fixtures"], test)
    definitions.note_stubs(name, test)
    metadata = definitions.metadata(case["metadata"], test)
    if not (steps := case["steps"].items()):
        raise case.error(f"The test case “{test.name}” has no steps.")
    has_assertions = any("assertions" in step for step in steps)
    early: list[tuple[str, Node]] = []
    for index, step in enumerate(steps):
        kind = _kind_of(step, test)
        if kind != "user":
            if has_assertions:
                test.lose(
                    step.at, f"Rasa ignores “{kind}” steps in a test case that has assertions, so this is left out."
                )
            elif test.turns:
                _check(kind, step[kind], Checks(test, test.turns[-1]))
            else:
                early.append((kind, step[kind]))
        elif message := step["user"].text.strip():
            turn = test.turn(step.at, user=message, metadata=metadata | definitions.metadata(step["metadata"], test))
            Assertions(Checks(test, turn, with_opening=index == 0), step).add()
            if step["commands"]:
                test.lose(step["commands"].at, "The commands of a dialogue understanding test are not checked.")
        else:
            also = ", with its assertions" if step["assertions"] else ""
            test.lose(step.at, f"This step has no message. Rasa skips it, so it is left out{also}.")
    for kind, node in early:
        _check_session_start(kind, node, test)


def _kind_of(step: Node, test: CaseDraft) -> str:
    kinds = [kind for kind in _KINDS if kind in step.only(*_KINDS, *_WITH_USER)]
    if not kinds:
        raise step.error(f"A step needs one of these keys: {', '.join(_KINDS)}.")
    for key in _WITH_USER:
        if key in step and kinds[0] != "user":
            raise step[key].error(f"“{key}” can only be in a step that has “user”.")
    for kind in kinds[1:]:
        test.lose(step[kind].at, f"Rasa ignores “{kind}” beside “{kinds[0]}”. To check it, start it with a dash.")
    return kinds[0]


def _check(kind: str, node: Node, checks: Checks) -> None:
    if kind == "bot":
        checks.text(node, exact=node.name.strip())
    elif kind == "utter":
        checks.event(node, "response", node.name)
    else:
        negate = kind == "slot_was_not_set"
        for item in node.items():
            if item.is_mapping and item:
                (name, value), *others = item.pairs()
                checks.slot(item, name, value, negate=negate)
                for other, ignored in others:
                    checks.test.lose(ignored.at, f"Rasa checks one slot for each dash, so {other} is left out.")
            else:
                # A reset counts as being set, which a slot condition with no value would not allow.
                checks.event(item, "slot", item.name, negate=negate)


def _check_session_start(kind: str, node: Node, test: CaseDraft) -> None:
    reason = "This checks the start of the session, which Turnproof sees only together with the first turn"
    if test.turns and kind != "slot_was_not_set":
        _check(kind, node, Checks(test, test.turns[0], with_opening=True))
        test.lose(node.at, f"{reason}. It passes if either of them meets it.")
    else:
        test.lose(node.at, f"{reason}, so it is left out.")

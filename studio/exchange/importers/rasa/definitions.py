"""What test cases refer to by name: fixtures, metadata and stubs."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

from studio.exchange.importers.drafts import CaseDraft
from studio.exchange.importers.rasa.nodes import Node
from studio.lib.text import shorten

Named = dict[str, dict[str, Any]]


def _slot_value(name: str, node: Node) -> Any:
    if name != "mocked_datetime" or not node:
        return node.value
    try:
        moment = datetime.fromisoformat(node.text)
    except ValueError:
        raise node.error("mocked_datetime must be a date, or a date and time such as 2024-01-15T14:30:00.") from None
    return moment.replace(tzinfo=moment.tzinfo or UTC).isoformat()


def fixtures_in(root: Node) -> Named:
    found: Named = {}
    for entry in root["fixtures"].items():
        for name, slots in entry.pairs():
            if name in found:
                raise slots.error(f"The fixture “{name}” is defined twice in this file.")
            found[name] = {slot: _slot_value(slot, value) for item in slots.items() for slot, value in item.pairs()}
    return found


def metadata_in(root: Node) -> Named:
    entries = (pair for entry in root["metadata"].items() for pair in entry.pairs())
    return {name: {key: value.value for key, value in values.pairs()} for name, values in entries}


class Definitions:
    """Those that the cases of one file can see."""

    def __init__(self, root: Node, inherited: Iterable[Named], metadata_of_all: Named) -> None:
        self._fixtures = {name: slots for level in (*inherited, fixtures_in(root)) for name, slots in level.items()}
        self._ranks = {name: rank for rank, name in enumerate(self._fixtures)}
        self._metadata = (metadata_in(root), metadata_of_all)
        self._stubs: defaultdict[str, list[tuple[str, Node]]] = defaultdict(list)
        for key, stub in root["stub_custom_actions"].pairs():
            case, _, action = key.rpartition("::")
            self._stubs[case.replace(" ", "_")].append((action, stub))

    def slots(self, names: Node, test: CaseDraft) -> dict[str, Any]:
        """Rasa applies fixtures in the order of their definitions, however a case lists them."""
        for node in names.items():
            if node.name not in self._fixtures:
                test.lose(
                    node.at,
                    f"The fixture “{node.name}” is not defined, so it sets no slots. "
                    "If it is in a conftest.yml, import the folder that holds that file.",
                )
        used = sorted({node.name for node in names.items() if node.name in self._fixtures}, key=self._ranks.__getitem__)
        return {slot: value for name in used for slot, value in self._fixtures[name].items()}

    def metadata(self, name: Node, test: CaseDraft) -> dict[str, Any]:
        if not name:
            return {}
        for defined in self._metadata:
            if name.text in defined:
                return defined[name.text]
        test.lose(name.at, f"The metadata “{name.text}” is not defined in these files, so it is not sent.")
        return {}

    def note_stubs(self, case: str, test: CaseDraft) -> None:
        for stubs in filter(None, (self._stubs.get(""), self._stubs.get(case.replace(" ", "_")))):
            actions = shorten(", ".join(action for action, _ in stubs[:20]), 200)
            test.lose(stubs[0][1].at, f"A stub cannot be applied to a running bot, so the real action runs: {actions}.")

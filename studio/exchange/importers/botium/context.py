"""What is known while one convo is turned into one test."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from studio.exchange.importers.botium.keywords import CONDITIONAL_HOOKS, MEMORY_HOOKS
from studio.exchange.importers.botium.matching import Mode
from studio.exchange.importers.botium.memory import Memory, Pieces, gaps_in
from studio.exchange.importers.botium.project import Project
from studio.exchange.importers.botium.script import Step
from studio.exchange.importers.drafts import CaseDraft
from studio.exchange.source import Spot
from studio.lib.plain_text import plain
from studio.lib.text import read_cell, shorten

_LOOKS_LIKE_A_NAME = re.compile(r"[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+(?= |\Z)")
# A turn waits for the whole reply and starts with none left over, so the first two have nothing to do.
_OBEYED = {"WAITFORBOT", "SKIP_BOT_UNCONSUMED", "CONVO_STEP_PARAMETERS", *CONDITIONAL_HOOKS}
_NOT_OBEYED = {
    "PAUSE": "Turnproof does not pause. It sends the next message once the reply is complete.",
    "UPDATE_CUSTOM": "UPDATE_CUSTOM is not applied, so the bot gets the message without these values.",
}


@dataclass
class Context:
    project: Project
    test: CaseDraft
    memory: Memory
    # CONVO_STEP_PARAMETERS from #begin.
    shared_parameters: dict[str, Any] = field(default_factory=dict)
    has_lost_checks: bool = False

    def mode(self, name: str) -> Mode:
        return Mode(name, is_plain=self.project.config.is_plain)

    def tidied(self, text: str) -> str:
        return plain(text) if self.project.config.is_plain else text

    def variants(self, text: str, at: Spot) -> list[str]:
        utterances = self.project.utterances
        if not utterances.name_in(text) and (found := _LOOKS_LIKE_A_NAME.match(text)):
            name = shorten(found[0], 100)
            self.test.lose(at, f"No utterance list or check in these files is called {name}, so it is taken as text.")
        return utterances.variants(text)

    def expected(self, texts: Iterable[str], at: Spot, *, negate: bool, captures: bool = False) -> list[Pieces]:
        """Each text with its variables filled in. None of them, if a check on them could fail a bot that is right."""
        alternatives = [self.memory.pieces(self.tidied(text), captures=captures) for text in texts]
        gaps = [gap for pieces in alternatives for gap in gaps_in(pieces)]
        self.memory.remember(gaps)
        if unknown := next((gap.name for gap in gaps if not gap.is_capture), None):
            outcome = "this check is left out" if negate else "any text will do in its place"
            self.test.lose(at, f"The value of {unknown} is only known as Botium runs, so {outcome}.")
        return [] if unknown and negate else alternatives

    def parameters(self, step: Step) -> dict[str, Any]:
        arguments = hook.arguments if (hook := step.hook("CONVO_STEP_PARAMETERS")) else []
        own = read_cell(arguments[0]) if arguments else {}
        if not isinstance(own, dict):
            own = dict(argument.partition(":")[::2] for argument in arguments)
        return self.project.config.step_parameters | self.shared_parameters | own

    def finish(self, step: Step) -> None:
        """Hooks take effect after their step."""
        if step.channel:
            reason = f"Botium takes “{shorten(step.channel, 60)}” as a channel, not as text. Turnproof has only one."
            self.test.lose(step.at, reason)
        for hook in step.hooks:
            if hook.name in MEMORY_HOOKS:
                self.memory.obey(hook)
            elif hook.name not in _OBEYED:
                self.test.lose(hook.at, _NOT_OBEYED.get(hook.name, f"The hook {hook.name} is not run."))

"""The files that share one botium.json, and so one set of names."""

import re
from collections.abc import Iterator

from studio.exchange.bundle import File
from studio.exchange.importers.botium.config import Config
from studio.exchange.importers.botium.keywords import MEMORY_HOOKS
from studio.exchange.importers.botium.memory import read_tables
from studio.exchange.importers.botium.partials import Partials
from studio.exchange.importers.botium.script import Convo, Keyword, Step, read_convo
from studio.exchange.importers.botium.utterances import Utterances
from studio.exchange.importers.drafts import SuiteDraft

SUFFIXES = CONVO, PARTIAL, UTTERANCES, TABLE = ".convo.txt", ".pconvo.txt", ".utterances.txt", ".scriptingmemory.txt"
_SKIPPED = re.compile(r"skip[._-]", re.IGNORECASE)
_SKIPPED_REASON = "Botium skips this, since its name starts with “skip”. It is left out."
_MEMORY = "SCRIPTING_ENABLE_MEMORY"


class Project:
    def __init__(self, config: File | None, files: list[File], suite: SuiteDraft) -> None:
        self.suite = suite
        self._files: dict[str, list[File]] = {suffix: [] for suffix in SUFFIXES}
        for file in files:
            if _SKIPPED.match(file.path.name):
                suite.lose(file.at(1), _SKIPPED_REASON)
            elif suffix := next(filter(file.has_suffix, SUFFIXES), None):
                self._files[suffix].append(file)
        self.config = Config(config)
        self.utterances = Utterances(self._files[UTTERANCES])
        self._convos, self._partials = (
            [read_convo(file, self.config) for file in self._files[suffix]] for suffix in (CONVO, PARTIAL)
        )
        self.has_memory = self._has_memory()
        columns = self.config.text("SCRIPTING_MEMORY_COLUMN_MODE").lower()
        self.tables = read_tables(self._files[TABLE] if self.has_memory else (), columns)
        self.used_variables: set[str] = set()

    def note_unused_tables(self) -> None:
        for names, sets in self.tables.items():
            if not names & self.used_variables:
                self.suite.lose(sets[0].at, f"No convo uses {', '.join(sorted(names))}, so this table is left out.")

    def _has_memory(self) -> bool:
        """It is often switched on outside botium.json, so files that make no sense without it switch it on here."""
        hooks = (hook for convo in self._convos + self._partials for step in convo.steps for hook in step.hooks)
        uses = [file.at(1) for file in self._files[TABLE]] + [hook.at for hook in hooks if hook.name in MEMORY_HOOKS]
        setting = self.config.flag(_MEMORY)
        if uses and setting is None:
            self.suite.note(uses[0], f"No botium.json sets {_MEMORY}. Since this needs it, it is taken to be on.")
        elif uses and not setting:
            self.suite.note(uses[0], f"botium.json switches {_MEMORY} off, so $names stay as typed.")
        return bool(uses) if setting is None else setting

    def convos(self) -> Iterator[Convo]:
        """The tests, with their partials in place."""
        partials = Partials(self._partials)
        for convo in self._convos:
            if _SKIPPED.match(convo.name):
                self.suite.lose(convo.at, _SKIPPED_REASON)
                continue
            steps = partials.expand(convo)
            if any(step.sender in ("me", "bot") for step in steps):
                yield convo._replace(steps=steps)
            else:
                reason = "It has no section, so there is no test. One starts with a line that is exactly #me or #bot."
                self.suite.lose(convo.at, reason)
        if self.config.flag("SCRIPTING_UTTEXPANSION_USENAMEASINTENT"):
            for name, at in self.utterances.spots.items():
                heard = Step(at, "bot", at, asserters=[Keyword(at, "INTENT", [name])])
                yield Convo(at, name, [Step(at, "me", at, text=name), heard])
        elif not self._convos:
            for at in [*(partial.at for partial in self._partials), *self.utterances.spots.values()]:
                self.suite.lose(at, f"This is only a part of a test. Import it together with the {CONVO} files.")

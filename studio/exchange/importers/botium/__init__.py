"""BotiumScript text files. They are only read: no hook is run, and no variable, file or address is looked up."""

import re
from collections import defaultdict

from studio.exchange.bundle import Bundle, File
from studio.exchange.importers.base import Importer
from studio.exchange.importers.botium.copies import Budget, add_copies, plan_copies
from studio.exchange.importers.botium.project import CONVO, SUFFIXES, Project
from studio.exchange.importers.drafts import SuiteDraft

# Botium's other notations. They are claimed only so that they are not passed over in silence.
_UNREAD = tuple(
    f".{kind}.{suffix}"
    for kind in ("convo", "pconvo", "utterances", "scriptingmemory")
    for suffix in ("csv", "yml", "yaml", "json", "md", "xlsx")
)


_CONVOS_KEY = re.compile(rb"^convos *:", re.MULTILINE)


def _is_unread(file: File) -> bool:
    return file.has_suffix(*_UNREAD) or (file.has_suffix(".yml", ".yaml") and bool(_CONVOS_KEY.search(file.content)))


def _is_config(file: File) -> bool:
    return file.path.name == "botium.json"


def _by_config(files: list[File]) -> dict[File | None, list[File]]:
    """Each file goes with the nearest botium.json above it, or else with the only one."""
    configs = {file.path.parent: file for file in files if _is_config(file)}
    only = next(iter(configs.values())) if len(configs) == 1 else None
    projects = defaultdict(list)
    for file in files:
        if not _is_config(file):
            projects[next((configs[above] for above in file.path.parents if above in configs), only)].append(file)
    return projects


def _suite_name(files: list[File]) -> str:
    convos = [file for file in files if file.has_suffix(CONVO)] or files
    if convos[0].found_in:
        return Bundle(convos).name
    return (len(convos) == 1 and convos[0].title.rpartition(".")[0].strip()) or "Botium tests"


class BotiumTests(Importer):
    label = "Botium convos"

    def claims(self, file: File) -> bool:
        return _is_config(file) or file.has_suffix(*SUFFIXES) or _is_unread(file)

    def read(self, bundle: Bundle) -> list[SuiteDraft]:
        suite, budget, plans = SuiteDraft(_suite_name(bundle.files)), Budget(), []
        for config, files in _by_config(bundle.files).items():
            for file in files:
                if _is_unread(file):
                    suite.lose(file.at(1), "Only Botium's text files (.txt) can be imported, so this is left out.")
            project = Project(config, files, suite)
            # All are measured before any is built, so that a refusal is quick.
            plans += [plan_copies(convo, project, budget) for convo in project.convos()]
            project.note_unused_tables()
        for plan in plans:
            add_copies(suite, plan)
        if not suite.tests and not suite.lost:
            raise bundle.files[0].at().error(f"There is no test in it. Import it together with the {CONVO} files.")
        return [suite]

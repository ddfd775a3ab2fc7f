"""Rasa's end-to-end test files, in their classic and their assertion form."""

import re

from studio.exchange.bundle import Bundle, File
from studio.exchange.importers.base import Importer
from studio.exchange.importers.drafts import SuiteDraft
from studio.exchange.importers.rasa.cases import add_case
from studio.exchange.importers.rasa.definitions import Definitions, fixtures_in, metadata_in
from studio.exchange.importers.rasa.nodes import Node, read_file

_TESTS_KEY = re.compile(r"""(?:\A|[\r\n])[ \t{]{0,4}["']?test_cases["']?[ \t]*:""")


def _is_conftest(file: File) -> bool:
    return file.path.name in ("conftest.yml", "conftest.yaml")


class RasaTests(Importer):
    label = "Rasa end-to-end tests"

    def claims(self, file: File) -> bool:
        if not file.has_suffix(".yml", ".yaml"):
            return False
        # The key is ASCII, whatever the encoding. This drops a byte order mark and UTF-16's padding.
        return _is_conftest(file) or bool(_TESTS_KEY.search(file.content.decode("ascii", "ignore").replace("\0", "")))

    def read(self, bundle: Bundle) -> list[SuiteDraft]:
        """A suite for each folder or ZIP file, and for each test file that is given by itself."""
        shared = sorted(filter(_is_conftest, bundle.files), key=lambda file: len(file.path.parts))
        tests = {file: read_file(file) for file in bundle.files if not _is_conftest(file)}
        if not tests and not shared[0].found_in:
            raise shared[0].at().error("It holds only fixtures. Import it together with the test files that use them.")
        conftests = {file: read_file(file) for file in shared} if tests else {}
        fixtures = {file: fixtures_in(root) for file, root in conftests.items()}
        metadata = {name: values for root in reversed(tests.values()) for name, values in metadata_in(root).items()}
        suites: dict[str, SuiteDraft] = {}
        for file, root in tests.items():
            name = file.found_in.strip()[:200] or file.title
            suite = suites.setdefault(name, SuiteDraft(name))
            above = [conftest for conftest in conftests if file.path.is_relative_to(conftest.path.parent)]
            definitions = Definitions(root, [fixtures[conftest] for conftest in above], metadata)
            for conftest in above:
                _note_judge(conftests[conftest], suite)
            if not (cases := root["test_cases"].items()):
                suite.lose(root["test_cases"].at, "The file has no test cases.")
            for case in cases:
                add_case(suite, case, definitions, tags=[file.title] if file.found_in else [])
        return list(suites.values())


def _note_judge(conftest: Node, suite: SuiteDraft) -> None:
    if conftest["llm_judge"]:
        reason = "The settings of llm_judge are not imported. Semantic conditions use the studio's default model."
        suite.lose(conftest["llm_judge"].at, reason)

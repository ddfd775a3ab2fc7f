import re

from studio.exchange.bundle import Bundle, File
from studio.exchange.importers.base import Importer
from studio.exchange.suite_file import SuiteFile

_SUITE_KEY = re.compile(rb"""^(\xef\xbb\xbf)?suite *:|"suite"\s*:""", re.MULTILINE)


class SuiteFiles(Importer):
    label = "Suite file"

    def claims(self, file: File) -> bool:
        """A folder may hold other YAML and JSON."""
        if file.has_suffix(".csv", ".tsv", ".xlsx"):
            return False
        if file.found_in:
            return file.has_suffix(".yaml", ".yml", ".json") and bool(_SUITE_KEY.search(file.content))
        return file.has_suffix(".yaml", ".yml", ".json") or bool(_SUITE_KEY.search(file.content))

    def read(self, bundle: Bundle) -> list[SuiteFile]:
        return [SuiteFile(file.name, file.unicode_text) for file in bundle.files]

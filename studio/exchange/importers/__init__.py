"""The formats that can be imported. To add one, write its Importer and list it here."""

from collections import defaultdict

from studio.exchange.bundle import Bundle
from studio.exchange.importers.base import Importer
from studio.exchange.importers.botium import BotiumTests
from studio.exchange.importers.rasa import RasaTests
from studio.exchange.importers.spreadsheets import Spreadsheets
from studio.exchange.importers.suite_files import SuiteFiles
from studio.exchange.importers.transcripts import Transcripts
from studio.exchange.source import FileError, Source

# A file goes to the first that claims it.
IMPORTERS: list[Importer] = [
    BotiumTests(),
    RasaTests(),
    Transcripts(),
    SuiteFiles(),
    Spreadsheets(),
]


def sort_bundle(bundle: Bundle) -> dict[Importer | None, Bundle]:
    """The files of each importer, and under None those of no importer."""
    parts: dict[Importer | None, Bundle] = defaultdict(lambda: Bundle([], bundle.choices))
    for file in bundle.files:
        parts[next((importer for importer in IMPORTERS if importer.claims(file)), None)].files.append(file)
    return dict(parts)


def read_bundle(bundle: Bundle) -> list[Source]:
    """Raises FileError."""
    parts = sort_bundle(bundle)
    formats = ", ".join(importer.label for importer in IMPORTERS)
    for file in parts.pop(None, Bundle([])).files:
        if not file.found_in:
            file.check_size()
            raise file.at().error(f"It is in none of the formats that can be imported: {formats}.")
    if not parts:
        raise FileError(f"No file is in one of the formats that can be imported: {formats}.")
    return [source for importer, part in parts.items() if importer for source in importer.read(part)]

"""The formats that can be imported. To add one, write its Importer and list it here."""

from collections import defaultdict

from studio.exchange.bundle import Bundle, File
from studio.exchange.importers.base import Importer
from studio.exchange.importers.suite_files import SuiteFiles
from studio.exchange.source import FileError, Source

# A file goes to the first that claims it.
IMPORTERS: list[Importer] = [
    SuiteFiles(),
]


def read_bundle(bundle: Bundle) -> list[Source]:
    """Raises FileError."""
    claimed: dict[Importer, list[File]] = defaultdict(list)
    formats = ", ".join(importer.label for importer in IMPORTERS)
    for file in bundle.files:
        if importer := next((importer for importer in IMPORTERS if importer.claims(file)), None):
            claimed[importer].append(file)
        elif not file.found_in:
            raise file.at().error(f"It is none of the formats that can be imported: {formats}.")
    if not claimed:
        raise FileError(f"No file is in one of the formats that can be imported: {formats}.")
    return [source for importer, files in claimed.items() for source in importer.read(Bundle(files))]

from collections.abc import Sequence
from typing import ClassVar

from studio.exchange.bundle import Bundle, File
from studio.exchange.source import Source


class Importer:
    """One outside format. It reads nothing but the bundle, and never touches the database."""

    label: ClassVar[str]

    def claims(self, file: File) -> bool:
        """Whether the file is of this format, by its name and a glance at `file.content`."""
        raise NotImplementedError

    def read(self, bundle: Bundle) -> Sequence[Source]:
        """The suites, usually as drafts, in all the files that it claimed. Raises `file.at(line).error(cause)`."""
        raise NotImplementedError

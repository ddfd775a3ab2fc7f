"""The named files of one import, from uploads, paths, folders and ZIP files, within limits."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Self

from studio.exchange.choices import Choices
from studio.exchange.source import FileError, Spot
from studio.lib.archives import MOST_ENTRIES, MOST_UNPACKED_BYTES, ArchiveError, unpack
from studio.lib.decoding import about_guess, encoding_of
from studio.lib.text import storable, unix_lines

MOST_BYTES = 20_000_000
# The name of text that comes from no file.
PASTED = "Pasted text.txt"
_FENCED = re.compile(r"```\w*\n(.*\n)```\s*", re.DOTALL)
_CLUTTER = ("__MACOSX", "__pycache__", "node_modules", "Thumbs.db", "desktop.ini")


@dataclass(frozen=True)
class File:
    # With its folders, between forward slashes.
    name: str
    content: bytes = field(repr=False)
    # The folder or ZIP file that it was found in, or "" if it was given by name.
    found_in: str = ""
    encoding: str = ""

    @property
    def path(self) -> PurePosixPath:
        return PurePosixPath(self.name)

    @property
    def title(self) -> str:
        return self.path.stem.strip()[:200] or "Imported"

    def has_suffix(self, *suffixes: str) -> bool:
        return self.name.lower().endswith(suffixes)

    def at(self, line: int | None = None) -> Spot:
        return Spot(self.name, line)

    def check_size(self) -> None:
        if len(self.content) > MOST_BYTES:
            raise self.at().error(f"It is larger than {MOST_BYTES // 1_000_000} MB, which is the limit.")

    @cached_property
    def _likely_encoding(self) -> str:
        return encoding_of(self.content)

    @property
    def encoding_note(self) -> str:
        """What a guess at its encoding made of it, or "" if its text was read without one."""
        guess: str = vars(self).get("_likely_encoding", "utf")
        return "" if guess.startswith("utf") or self.content.isascii() else about_guess(self.name, guess, self.text)

    def decoded(self, encoding: str) -> str:
        """With no byte order mark, and with \\n for every line end. Raises FileError."""
        self.check_size()
        try:
            text = unix_lines(self.content.decode(encoding).removeprefix("\ufeff"))
        except UnicodeError as error:
            line = self.content.count(b"\n", 0, getattr(error, "start", 0)) + 1
            cause = f"This is not {encoding.upper()} text. Save the file as UTF-8, or choose its encoding."
            raise self.at(line).error(cause) from None
        except (LookupError, ValueError):
            raise FileError(f"“{encoding}” is not an encoding. Usual ones are utf-8, cp1252 and utf-16.") from None
        # Copied from a chat or a page of Markdown. The lines keep their numbers.
        return "\n" + fenced[1] if (fenced := _FENCED.fullmatch(text)) else text

    @property
    def unicode_text(self) -> str:
        """YAML and JSON are Unicode. Their first bytes tell which kind: Windows PowerShell's > writes UTF-16."""
        return self.decoded(self.encoding or json.detect_encoding(self.content).removesuffix("-sig"))

    @cached_property
    def text(self) -> str:
        self.check_size()
        return self.decoded(self.encoding or self._likely_encoding)


def read_path(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MOST_BYTES + 1)
    except OSError as error:
        raise Spot(str(path)).error(f"It could not be read: {error.strerror}.") from None


def _is_wanted(name: str) -> bool:
    parts = name.replace("\\", "/").split("/")
    return not any(part in _CLUTTER or (part.startswith((".", "~$")) and part.strip(".")) for part in parts)


def _unzipped(file: File) -> Iterator[File]:
    file.check_size()
    try:
        entries = unpack(file.content, _is_wanted)
    except ArchiveError as error:
        raise file.at().error(str(error)) from None
    for name in sorted(entries):
        yield File(f"{file.name}/{storable(name)}".replace("\\", "/"), entries[name], file.title, file.encoding)


def _on_disk(paths: Iterable[Path], encoding: str) -> Iterator[File]:
    for path in dict.fromkeys(paths):
        if not path.is_dir():
            yield File(storable(path.as_posix()), read_path(path), "", encoding)
            continue
        for inner in sorted(path.rglob("*"), key=Path.as_posix):
            if _is_wanted(inner.relative_to(path).as_posix()) and inner.is_file():
                yield File(storable(inner.as_posix()), read_path(inner), storable(path.resolve().name), encoding)


@dataclass
class Bundle:
    files: list[File]
    choices: Choices = field(default_factory=Choices)

    @classmethod
    def of_files(cls, given: Iterable[File]) -> Self:
        """Raises FileError as soon as a limit is passed. A ZIP file that is itself in a folder or ZIP stays shut."""
        files, size = [], 0
        for outer in given:
            for file in _unzipped(outer) if outer.has_suffix(".zip") and not outer.found_in else [outer]:
                files.append(file)
                size += len(file.content)
                if len(files) > MOST_ENTRIES or size > MOST_UNPACKED_BYTES:
                    limit = f"{MOST_ENTRIES:,} files and {MOST_UNPACKED_BYTES // 1_000_000} MB"
                    raise file.at().error(f"One import takes up to {limit}, and this is past that limit.")
        return cls(files)

    @classmethod
    def of_bytes(cls, named: Iterable[tuple[str, bytes]], encoding: str = "") -> Self:
        """A name with a slash in it is that of a file in an uploaded folder."""
        files = (
            File(storable(name), content, storable(name).split("/")[0] if "/" in name else "", encoding)
            for name, content in named
            if "/" not in name or _is_wanted(name.partition("/")[2])
        )
        return cls.of_files(files)

    @classmethod
    def of_paths(cls, paths: Iterable[Path], encoding: str = "") -> Self:
        return cls.of_files(_on_disk(paths, encoding))

    def read_with(self, choices: Choices) -> Self:
        return replace(self, choices=choices)

    @property
    def name(self) -> str:
        """For a suite that is made from all of the files."""
        return self.files[0].found_in.strip()[:200] or self.files[0].title

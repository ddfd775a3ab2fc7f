"""ZIP files, workbooks among them, unpacked within limits."""

import io
import zipfile
import zlib
from collections.abc import Callable

MOST_UNPACKED_BYTES = 100_000_000
MOST_ENTRIES = 20_000


class ArchiveError(Exception):
    """The message gives the cause, without the archive's name."""


def is_archive(content: bytes) -> bool:
    return content.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def unpack(content: bytes, wanted: Callable[[str], bool] = lambda name: True) -> dict[str, bytes]:
    """Nothing is written to disk, and no entry is read past the size that it declares."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            entries = [entry for entry in archive.infolist() if not entry.is_dir() and wanted(entry.filename)]
            if len(entries) > MOST_ENTRIES:
                raise ArchiveError(f"It holds more than {MOST_ENTRIES:,} files, which is the limit.")
            if sum(entry.file_size for entry in entries) > MOST_UNPACKED_BYTES:
                raise ArchiveError(f"It unpacks to more than {MOST_UNPACKED_BYTES // 10**6} MB, which is the limit.")
            return {entry.filename: _read(archive, entry) for entry in entries}
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError):
        raise ArchiveError("It is damaged or incomplete. Save it again.") from None


def _read(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    if entry.flag_bits & 1:
        raise ArchiveError("It is locked with a password. Save it without one.")
    # The other methods unpack without a bound.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ArchiveError("It is packed by an unusual method. Make an ordinary ZIP file.")
    with archive.open(entry) as file:
        return file.read(entry.file_size + 1)

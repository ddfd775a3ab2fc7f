"""The data folder, and the keys that are made in it on first use."""

import base64
import os
import secrets
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import platformdirs


def data_folder() -> Path:
    folder = Path(os.environ.get("TURNPROOF_HOME") or platformdirs.user_data_dir("turnproof")).expanduser().resolve()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        sys.exit(f"The data folder {folder} cannot be made: {error.strerror}. Name another in TURNPROOF_HOME.")
    return folder


def key_in(path: Path) -> str:
    if not path.exists():
        # Linked into place, so that two processes starting at once end up with the same whole key.
        with tempfile.NamedTemporaryFile(dir=path.parent) as draft, suppress(FileExistsError):
            draft.write(base64.urlsafe_b64encode(secrets.token_bytes(48)))
            draft.flush()
            os.fsync(draft.fileno())
            os.link(draft.name, path)
    return path.read_text().strip()

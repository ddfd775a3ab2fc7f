"""Small studios as earlier versions stored them. Their folders are never changed."""

import sqlite3
from contextlib import closing
from pathlib import Path

KEY, SECRET = "a key for the stored studios", "not-a-real-token"
FOLDERS = sorted(file.parent for file in Path(__file__).parent.glob("*/studio.sql"))


def unpack(folder, home):
    home.data.mkdir(exist_ok=True)
    home.environment["TURNPROOF_ENCRYPTION_KEY"] = KEY
    with closing(sqlite3.connect(home.data / "turnproof.sqlite3")) as database:
        database.executescript((folder / "studio.sql").read_text())
    return home.data / "turnproof.sqlite3"

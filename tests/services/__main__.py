"""Starts a PostgreSQL, and runs on it the tests that depend on the database most, and those of this folder."""

import os
import subprocess
import sys

from benchmarks.services import Postgres

FOLDERS = ["services", "team", "engine", "exchange", "review", "comparison"]

postgres = Postgres()
try:
    tests = sys.argv[1:] or ["--numprocesses=3", *(f"tests/{folder}" for folder in FOLDERS)]
    environment = os.environ | {"TURNPROOF_TEST_DATABASE_URL": postgres.url("turnproof")}
    sys.exit(subprocess.run([sys.executable, "-m", "pytest", *tests], env=environment).returncode)
finally:
    postgres.remove()

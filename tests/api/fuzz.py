"""Runs schemathesis against a real studio: `python -m tests.api.fuzz [schemathesis options]`.

The studio has no worker, and its data is thrown away, so no address that schemathesis makes up is ever called.
"""

import shutil
import subprocess
import sys
import tempfile

from tests.support.processes import Home

SUITE = "Flight support (sample)"
SETTINGS = """
# A schema cannot say that an upload must be a suite, or that an address must be a valid one.
[checks.positive_data_acceptance]
expected-statuses = ["2xx", "404", "409", "422"]
"""
# Made-up names would end most requests at a 404.
WITH_REAL_NAMES = f"""
[parameters]
"path.run_id" = 1
"path.suite" = "{SUITE}"
"body.suite" = "{SUITE}"
"""


def main():
    tool = shutil.which("schemathesis") or sys.exit(
        "Put schemathesis on the path, as `pipx install schemathesis` does."
    )
    with tempfile.TemporaryDirectory() as folder:
        home = Home(folder)
        try:
            home.serve("--no-worker")
            assert home.command("run", SUITE, "--label", "commit=abc123").returncode == 1
            common = [f"{home.url}/api/v1/openapi.json", "--header", f"Authorization: Bearer {home.admin_token()}"]
            codes = []
            for settings in (SETTINGS, SETTINGS + WITH_REAL_NAMES):
                home.write(settings, "schemathesis.toml")
                codes.append(subprocess.call([tool, "run", *common, "--checks", "all", *sys.argv[1:]], cwd=folder))
        finally:
            home.stop()
        print(home.server.output())
    sys.exit(max(codes))


if __name__ == "__main__":
    main()

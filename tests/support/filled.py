"""The benchmark's studio in miniature, with the address of every page and fragment in it."""

import json
import os
import subprocess
import sys

from benchmarks.pages.studios import inside
from tests.support.processes import ROOT


def fill(home):
    """Gives an admin's session cookie, and the addresses by the names of their routes."""
    home.environment["DATABASE_URL"] = ""
    inside(home.environment, "generate", "120")
    command = [sys.executable, "-m", __name__]
    return json.loads(subprocess.check_output(command, env=home.environment, cwd=ROOT))


def _describe():
    from benchmarks.pages.scene import Scene
    from benchmarks.pages.visits import visits

    scene = Scene()
    found = {"pages": {}, "fragments": {}, "session": scene.client.cookies["turnproof_session"].value}
    for visit in visits(scene):
        if not (visit.is_htmx or visit.form):
            answer = scene.client.get(visit.path)
            if answer.status_code == 200 and answer["Content-Type"].startswith("text/html"):
                found["pages" if "<html" in answer.text else "fragments"][visit.name] = visit.path
    return found


if __name__ == "__main__":
    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = "studio.settings"
    django.setup()
    print(json.dumps(_describe()))

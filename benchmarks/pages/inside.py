"""What is done in one studio, which the environment names. It prints its findings as JSON."""

import gc
import json
import os
import re
import sys
from contextlib import nullcontext
from typing import Any

import django


def _size() -> str:
    from runs.models import Run, TurnResult
    from studio.suites.models import Case

    verdicts = sum(map(len, TurnResult.objects.order_by().values_list("verdicts", flat=True).iterator()))
    return f"{Case.objects.count():,} tests, {Run.objects.count():,} runs, {verdicts:,} condition results"


def _pages(job: str, only: str) -> dict[str, Any]:
    from benchmarks.pages import measuring
    from benchmarks.pages.scene import Scene
    from benchmarks.pages.visits import visits

    scene = Scene()
    chosen = [visit for visit in visits(scene) if re.search(only, visit.name)]
    # As in the server.
    gc.freeze()
    gc.set_threshold(50_000, 20, 20)
    if job == "profile":
        for visit in chosen:
            measuring.profile(scene, visit)
        return {}
    with measuring.serving() if job != "count" else nullcontext() as port:
        figures = {visit.name: measuring.measure(scene, visit, port, is_brief=job == "glance") for visit in chosen}
        if port and re.search(only, measuring.IN_BROWSER):
            figures[measuring.IN_BROWSER] = measuring.in_browser(scene, port)
        return figures


def main(job: str, detail: str = "") -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "studio.settings"
    django.setup()
    from django.conf import settings

    from studio.lib.upgrading import upgrade

    upgrade(safety_copy=False)
    note = settings.HOME / "size.txt"
    if job == "generate":
        from benchmarks.pages.generating import generate

        gc.set_threshold(50_000, 20, 20)
        generate(int(detail))
        note.write_text(_size())
    elif job == "growth":
        from benchmarks.pages import growth

        gc.set_threshold(50_000, 20, 20)
        print(json.dumps(growth.measure(detail) if detail else list(growth.JOBS)))
    elif job != "migrate":
        print(json.dumps({"figures": _pages(job, detail), "size": note.read_text()}))


if __name__ == "__main__":
    main(*sys.argv[1:])

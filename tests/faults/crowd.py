"""Many browsers' worth of polling and editing during a big run, on both databases."""

import argparse
import html
import random
import re
import tempfile
import threading
import time
import urllib.error
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from tests.faults.far_end import TURNS, FarEnd
from tests.faults.round import LONGEST_RUN, Findings, check_results
from tests.faults.site import Embedded, Team
from tests.support.processes import wait_until

# Few, so that people often edit the same test at the same moment.
TESTS_EDITED = 10


def _edit(chance, suite):
    test, place = chance.randrange(TESTS_EDITED), chance.randrange(TURNS)
    turn, typed = test * TURNS + place + 1, f"case {test} turn {place}"
    return chance.choice(
        [
            (f"/tests/{test + 1}/", {}),
            (f"/suites/{suite}/", {}),
            (f"/tests/{test + 1}/turns/", {"user": "One more"}),
            (f"/turns/{turn}/", {"user": f"Edit {chance.random()}", "base": typed}),
            (f"/turns/{turn}/move/", {"to": str(chance.randrange(TURNS))}),
            (f"/turns/{turn}/conditions/save/", {"kind": "max_seconds", "max_seconds": "5"}),
            (f"/suites/{suite}/tests/tag/", {"case": str(test + 1), "tags": chance.choice("abc")}),
        ]
    )


def _browse(site, seed, is_over):
    """Polls as the run's page does, and edits about once in five polls."""
    chance, answers, poll = random.Random(seed), Counter(), "/runs/1/"

    def ask(path, form):
        try:
            page = site.studio.open(path, is_htmx=bool(form) or "seen=" in path, **form)
        except urllib.error.HTTPError as error:
            answers[error.code] += 1
            return ""
        answers[200 if page else 204] += 1
        return page

    while not is_over.wait(0.5):
        if found := re.search(r'id="poll" hx-get="([^"]+)"', ask(poll, {})):
            poll = html.unescape(found[1])
        if chance.random() < 0.2:
            ask(*_edit(chance, site.suite))
    return answers


def visit(site, browsers, tests):
    """The answers by status, and what went wrong."""
    far_end, findings, is_over = FarEnd(seed=1, tests=tests, delay=0.1), Findings(), threading.Event()
    try:
        site.start(far_end.document())
        site.start_run()
        with ThreadPoolExecutor(browsers) as pool:
            visits = [pool.submit(_browse, site, seed, is_over) for seed in range(browsers)]
            try:
                wait_until(lambda: time.sleep(0.5) or site.has_finished(), LONGEST_RUN)
            finally:
                is_over.set()
        answers = sum((each.result() for each in visits), Counter())
        check_results(site.report(), far_end, findings)
        # 409 tells the second of two people that the first has changed the same message.
        findings.expect(answers.keys() <= {200, 204, 409}, f"{answers}: {site.server_errors()[:5]}")
        findings.expect(site.rows("SELECT 1 FROM conditions_condition WHERE kind = 'max_seconds'"), "nothing was saved")
        return answers, findings.broken
    finally:
        site.stop()
        far_end.stop()


def main():
    parser = argparse.ArgumentParser(prog="bin/check-crowd", description=__doc__)
    parser.add_argument("--browsers", type=int, default=50)
    parser.add_argument("--tests", type=int, default=1000)
    options, is_broken = parser.parse_args(), False
    for kind in (Embedded, Team):
        with tempfile.TemporaryDirectory() as folder:
            answers, broken = visit(kind(folder), options.browsers, options.tests)
        print(f"{kind.__name__}: answers by status {dict(sorted(answers.items()))}", *broken, sep="\n", flush=True)
        is_broken |= bool(broken)
    raise SystemExit(is_broken)


if __name__ == "__main__":
    main()

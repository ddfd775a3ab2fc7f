"""One seeded round: a run under blows, and all that must hold after it."""

import random
import shutil
import tempfile
import time
import traceback
from collections import Counter
from dataclasses import dataclass, field

from tests.faults.blows import EMBEDDED, PATIENCE, TEAM, send_messages_again
from tests.faults.far_end import LASTING, LIMITS, PASSING, FarEnd
from tests.faults.site import Embedded, Team
from tests.support.processes import wait_until

SET_UPS = {"team": (Team, TEAM), "embedded": (Embedded, EMBEDDED)}
LONGEST_RUN = 600
LONGEST_TO_SHOW = 30
FINISHED = "SELECT id, status FROM runs_result WHERE status NOT IN ('waiting', 'running')"


@dataclass
class Findings:
    broken: list = field(default_factory=list)
    fired: Counter = field(default_factory=Counter)
    seconds_to_show: list = field(default_factory=list)
    restarted: int = 0
    sent_by_the_dead: int = 0
    limits_reached: Counter = field(default_factory=Counter)

    def expect(self, holds, complaint):
        if not holds:
            self.broken.append(complaint)


def one_round(set_up, tests, seed):
    folder = tempfile.mkdtemp(prefix=f"turnproof-faults-{set_up}-{seed}-")
    kind, its_blows = SET_UPS[set_up]
    # Slow enough for the run to outlast every blow.
    site, far_end = kind(folder), FarEnd(seed, tests, delay=0.2 if kind is Team else 0.05)
    try:
        findings = play_round(site, far_end, its_blows, seed)
    except Exception:
        findings = Findings(broken=[traceback.format_exc()])
    finally:
        site.stop()
        far_end.stop()
    print(f"{set_up}, seed {seed}:", f"BROKEN, logs in {folder}" if findings.broken else "held", flush=True)
    if findings.broken:
        print(f"  The stand-ins' slowest ordinary answer took {far_end.slowest:.1f} s.")
    for complaint in findings.broken[:10]:
        print(f"  {complaint}", flush=True)
    if not findings.broken:
        shutil.rmtree(folder)
    return findings


def play_round(site, far_end, blows, seed):
    chance, findings, once_finished = random.Random(seed), Findings(), set()
    far_end.ports_of_the_dead = site.ports_of_the_dead
    site.start(far_end.document())
    site.start_run()
    for blow in chance.sample(blows, len(blows)):
        wanted = len(site.rows(FINISHED)) + chance.randint(1, far_end.tests // 50 + 1)
        wait_until(lambda wanted=wanted: time.sleep(0.1) or len(site.rows(FINISHED)) >= wanted, PATIENCE)
        once_finished |= set(site.rows(FINISHED))
        findings.expect(len(once_finished) < far_end.tests, f"the run was over before {blow.__name__}")
        findings.seconds_to_show += filter(None, [blow(site, chance)])
        findings.fired[blow.__name__.replace("_", " ")] += 1
    wait_until(lambda: time.sleep(0.5) or site.has_finished(), LONGEST_RUN)

    calls = len(far_end.bot.received)
    send_messages_again(site, chance)
    time.sleep(1)
    findings.expect(len(far_end.bot.received) == calls, "a message after the end made it call the bot")
    findings.expect(once_finished <= set(site.rows(FINISHED)), "a finished result was lost or changed")
    findings.expect(max(findings.seconds_to_show, default=0) <= LONGEST_TO_SHOW, "a dead worker showed late")
    check_results(site.report(), far_end, findings)
    _check_far_end(far_end, findings)
    return findings


def check_results(report, far_end, findings):
    tests = report["tests"]
    findings.expect([t["name"] for t in tests] == [f"case {n}" for n in range(far_end.tests)], "not one result a test")
    for n, test in enumerate(tests):
        got, wanted = (test["outcome"], test["flaky"]), (far_end.expected(n), False)
        findings.expect(got == wanted, f"case {n} {far_end.faults.get(n, '')}: {got}, not {wanted}: {test['message']}")
    counted = Counter(test["outcome"] for test in tests)
    totals = Counter(passed=report["passed"], failed=report["failed"], error=report["errors"])
    findings.expect(counted == totals, f"the run counts {totals}, and its results {counted}")
    findings.restarted = sum(test["restarts"] > 0 for test in tests)


def _check_far_end(far_end, findings):
    findings.fired += far_end.fired
    findings.sent_by_the_dead = far_end.sent_by_the_dead
    twice = [message for (_, message), times in far_end.taken.items() if times > 1]
    findings.expect(not twice, f"sent twice in one session: {twice}")
    for who, limit in LIMITS.items():
        findings.expect(far_end.peak[who] > 1, f"the {who} never counted two requests in flight")
        findings.limits_reached[who] = int(far_end.peak[who] == limit)
        findings.expect(far_end.peak[who] <= limit, f"the {who} had {far_end.peak[who]} in flight, not {limit}")
    for kind in PASSING + LASTING:
        findings.expect(far_end.fired[kind], f"{kind} never fired")

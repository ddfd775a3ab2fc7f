"""What is done to a studio in mid-run. Each blow returns the seconds until a dead worker showed, if it made one."""

import os
import re
import signal
import time
from contextlib import suppress

from tests.support.processes import wait_until

PATIENCE = 120


def _tests_taken_over(site):
    """As the run's page says it."""

    def page():
        with suppress(OSError):
            return site.studio.open("/runs/1/")
        return time.sleep(0.5)

    said = re.search(r"A worker stopped during this run\D+(\d+) test", wait_until(page, PATIENCE))
    return int(said[1]) if said else 0


def _until_shown(site, chance, strike):
    before = _tests_taken_over(site)
    token, pid = chance.choice(wait_until(site.busy_workers, PATIENCE))
    struck_at = time.monotonic()
    strike(pid)
    held = f"SELECT 1 FROM runs_result WHERE status = 'running' AND holder = '{token}'"
    wait_until(lambda: time.sleep(0.5) or (not site.rows(held) and _tests_taken_over(site) > before), PATIENCE)
    return pid, time.monotonic() - struck_at


def kill_a_worker(site, chance):
    _, seconds = _until_shown(site, chance, lambda pid: os.kill(pid, signal.SIGKILL))
    site.home.start("worker")
    return seconds


def pause_a_worker_past_its_claim(site, chance):
    pid, seconds = _until_shown(site, chance, site.pause_for_long)
    time.sleep(chance.uniform(0, 2))
    site.raised_at[pid] = time.monotonic()
    site.resume(pid)
    return seconds


def pause_a_worker_past_a_timeout(site, chance):
    _, pid = chance.choice(wait_until(site.busy_workers, PATIENCE))
    site.pause(pid)
    time.sleep(chance.uniform(5, 8))
    site.resume(pid)


def restart_redis(site, chance):
    site.redis.stop()
    time.sleep(chance.uniform(0, 5))
    site.redis.start()


def restart_postgresql(site, chance):
    site.postgres.stop()
    # The longer outage outlasts every claim.
    time.sleep(chance.choice([1, 20]))
    site.postgres.start()


def crash_postgresql(site, chance):
    site.postgres.stop("immediate")
    site.postgres.start()


def send_messages_again(site, chance):
    site.send_wake_ups()
    wait_until(lambda: time.sleep(0.2) or not site.unread_messages(), PATIENCE)


def kill_serve(site, chance):
    """Its worker is left to notice."""
    return _until_shown(site, chance, lambda _: site.crash_and_start_again(with_children=False))[1]


def kill_serve_and_its_worker(site, chance):
    return _until_shown(site, chance, lambda _: site.crash_and_start_again(with_children=True))[1]


TEAM = [
    kill_a_worker,
    pause_a_worker_past_its_claim,
    pause_a_worker_past_a_timeout,
    restart_redis,
    restart_postgresql,
    crash_postgresql,
    send_messages_again,
]
EMBEDDED = [kill_serve, kill_serve_and_its_worker, send_messages_again]

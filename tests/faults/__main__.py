"""Plays seeded rounds of faults against real processes, and says whether every promise held."""

import argparse
import multiprocessing
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from tests.faults.round import SET_UPS, one_round


def summarise(set_up, rounds):
    shown = [seconds for findings in rounds for seconds in findings.seconds_to_show]
    print(f"\n{set_up}: {sum(not findings.broken for findings in rounds)} of {len(rounds)} rounds held.")
    print(f"  {sum(findings.restarted for findings in rounds):,} tests were taken over.")
    print(f"  A dead worker showed within {max(shown, default=0):.1f} s.")
    passed = sum(findings.sent_by_the_dead > 0 for findings in rounds)
    print(f"  In {passed} rounds, a dead worker's request came on top of a full limit.")
    for who, times in sum((findings.limits_reached for findings in rounds), Counter()).items():
        print(f"  The {who}'s limit was reached in {times} rounds.")
    for kind, times in sorted(sum((findings.fired for findings in rounds), Counter()).items()):
        print(f"  {kind}: {times:,}", flush=True)


def main():
    parser = argparse.ArgumentParser(prog="bin/check-faults", description=__doc__)
    parser.add_argument("--set-up", choices=SET_UPS, action="append", help="both, unless one is given")
    parser.add_argument("--rounds", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--tests", type=int, default=1000)
    parser.add_argument("--at-once", type=int, default=3, help="rounds to play side by side")
    options = parser.parse_args()
    seeds, is_broken = range(options.first_seed, options.first_seed + options.rounds), False
    with ProcessPoolExecutor(options.at_once, multiprocessing.get_context("spawn")) as pool:
        for set_up in options.set_up or SET_UPS:
            rounds = list(pool.map(partial(one_round, set_up, options.tests), seeds))
            summarise(set_up, rounds)
            is_broken |= any(findings.broken for findings in rounds)
    raise SystemExit(is_broken)


if __name__ == "__main__":
    main()

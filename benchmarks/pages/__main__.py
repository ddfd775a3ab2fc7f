"""Times every page on a generated studio, and on one a tenth of its size. Exits with 1 if a goal is missed."""

import argparse
import json
import re
import sys
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from benchmarks.pages.studios import Studios, inside

# Ten times the work may take this many times as long, which leaves room for noise and for sorting.
STEEPEST = 15
# Which parts a page has, such as an overruled test, decides a few queries. One for each row would be dozens.
SPARE_QUERIES = 3


def _print_pages(small: dict[str, Any], big: dict[str, Any], measure: str) -> bool:
    print(f"Small: {small['size']}\nBig:   {big['size']}\n")
    print(f"{'':40}{measure:>18}{'queries':>14}")
    print(f"{'':40}{'small':>9}{'big':>9}{'small':>8}{'big':>6}")
    missed = 0
    for name, large in sorted(big["figures"].items(), key=lambda entry: -entry[1]["ms"]):
        little = small["figures"][name]
        faults = [f"over {large['goal']} ms"] * (large["ms"] > large["goal"])
        faults += ["more queries"] * (large["queries"] > little["queries"] + SPARE_QUERIES)
        faults += filter(None, [large.get("fault") or little.get("fault")])
        missed += bool(faults)
        times = f"{little['ms']:6.1f} ms{large['ms']:6.1f} ms"
        print(f"{name:40}{times}{little['queries']:8}{large['queries']:6}  {', '.join(faults)}".rstrip())
    print(f"\n{len(big['figures']) - missed} of {len(big['figures'])} meet their goals.")
    return not missed


def _growth(studios: Studios, tests: int, only: str) -> dict[str, Any]:
    with studios.copy_of(tests) as environment:
        names = [name for name in json.loads(inside(environment, "growth")) if re.search(only, name)]
        return {name: json.loads(inside(environment, "growth", name)) for name in names}


def _print_growth(small: dict[str, Any], big: dict[str, Any]) -> bool:
    units = {"seconds": "seconds", "cpu": "processor seconds", "megabytes": "peak MB"}
    print(f"{'':24}{''.join(f'{title:>24}' for title in units.values())}")
    print(f"{'':24}{'    small      big ratio' * len(units)}")
    is_linear = True
    for name, large in big.items():
        ratios = {unit: large[unit] / small[name][unit] for unit in units}
        cells = "".join(f"{small[name][unit]:9.2f}{large[unit]:9.2f}{ratios[unit]:6.1f}" for unit in units)
        is_steep = max(ratios.values()) > STEEPEST
        is_linear &= not is_steep
        print(f"{name:24}{cells}{'  grows faster than the work' * is_steep}")
    return is_linear


def main() -> bool:
    parser = argparse.ArgumentParser("python -m benchmarks.pages", description=__doc__)
    jobs = {
        "time": "the default",
        "count": "queries and processor time, with no server",
        "growth": "time and memory of the long jobs",
        "profile": "where the time goes on the big studio",
    }
    parser.add_argument("job", nargs="?", default="time", choices=jobs, help="; ".join(map(": ".join, jobs.items())))
    parser.add_argument("--only", default="", metavar="REGEX", help="only the rows whose name matches")
    parser.add_argument("--tests", type=int, default=10_000, help="in the big studio")
    parser.add_argument("--cache", type=Path, default=user_cache_path("turnproof-benchmarks") / "pages")
    parser.add_argument("--postgres", default="", metavar="URL", help="makes databases turnproof_pages_* beside this")
    options = parser.parse_args()
    studios = Studios(options.cache, options.postgres)

    def on(tests: int, job: str = options.job) -> str:
        with studios.copy_of(tests) as environment:
            return inside(environment, job, options.only)

    if options.job == "growth":
        return _print_growth(*(_growth(studios, tests, options.only) for tests in (options.tests // 10, options.tests)))
    if options.job == "profile":
        print(on(options.tests))
        return True
    small = json.loads(on(options.tests // 10, "glance" if options.job == "time" else options.job))
    big = json.loads(on(options.tests))
    return _print_pages(small, big, "95th percentile" if options.job == "time" else "processor time")


if __name__ == "__main__":
    sys.exit(not main())

"""Times Turnproof and its peers in turn on the same work, checks their results, and prints a table."""

import argparse
import math
import signal
import sys
import tempfile
import time
from pathlib import Path

from platformdirs import user_cache_path

from benchmarks import commands, services, workers
from benchmarks.commands import RACES
from benchmarks.peers import PEERS, Peer
from benchmarks.rounds import Rounds
from benchmarks.screen import time_screen
from benchmarks.shapes import SHAPES
from benchmarks.site import DATABASES, open_site
from benchmarks.table import Table
from benchmarks.work import StandIns

PARTS = ("command", "shapes", "browser", "screen", "workers")


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bin/benchmark", description=__doc__)
    for name, choices in {"parts": PARTS, "rows": [*RACES, *SHAPES], "peers": PEERS, "databases": DATABASES}.items():
        parser.add_argument(f"--{name}", nargs="*", choices=choices, default=list(choices), help="all by default")
    add = parser.add_argument
    add("--rounds", type=int, default=3, help="the most timings of a runner on a row")
    add("--budget", type=float, default=math.inf, help="no further round that would take a runner past these seconds")
    add("--bound", type=float, default=3, help="stops a peer at this many times the fastest peer's time")
    add("--scale", type=float, default=1, help="multiplies the numbers of tests; the goals are set for 1")
    add("--cache", type=Path, default=user_cache_path("turnproof-benchmark"), help="where the peers are installed")
    add("--output", type=Path, help="the file that the table is added to; by default a new one in the cache")
    options = parser.parse_args()
    if options.rounds < 1 or options.scale <= 0 or options.bound < 1:
        parser.error("--rounds and --bound must be at least 1, and --scale above 0")
    wants_services = "postgres" in options.databases and {"browser", "screen", "workers"} & set(options.parts)
    if wants_services and not services.are_installed():
        parser.error("PostgreSQL or Redis was not found. Install them, or give --databases sqlite")
    return options


class Sitting:
    def __init__(self, options: argparse.Namespace, table: Table, standins: StandIns) -> None:
        self._options, self._table, self._standins = options, table, standins
        self._rounds = Rounds(options.rounds, options.budget, options.bound)
        self._races = {name: race for name, race in RACES.items() if name in options.rows}

    def hold(self, peers: dict[str, Peer]) -> None:
        parts, databases = set(self._options.parts), self._options.databases
        if parts & {"command", "shapes"}:
            with self._table.surviving("The command line"):
                self._on_command_line(peers)
        for database in databases if parts & {"browser", "screen"} else []:
            with self._table.surviving(f"The studio on {DATABASES[database]}"):
                self._in_studio(database)
        if "workers" in parts:
            database = "postgres" if "postgres" in databases else "sqlite"
            with self._table.surviving("Workers"), open_site(self._standins, database) as site:
                workers.scale_out(self._table, self._rounds, site, self._options.scale)

    def _on_command_line(self, peers: dict[str, Peer]) -> None:
        options, table = self._options, self._table
        with open_site(self._standins) as site:
            commands.warm_up(site, peers)
            for name, race in self._races.items() if "command" in options.parts else []:
                with table.surviving(name):
                    commands.race_peers(table, self._rounds, site, peers, race, options.scale)
            for name, (label, work) in SHAPES.items():
                if "shapes" in options.parts and name in options.rows:
                    with table.surviving(name):
                        commands.time_shape(table, self._rounds, site, label, work.scaled(options.scale))

    def _in_studio(self, database: str) -> None:
        options, table = self._options, self._table
        with open_site(self._standins, database) as site:
            site.serve()
            if "browser" in options.parts:
                workers.warm_up(site)
                for work in (work for race in self._races.values() for work in race.works(options.scale)):
                    with table.surviving(commands.title(work)):
                        workers.beside_command(table, self._rounds, site, work)
            if "screen" in options.parts:
                time_screen(table, site, RACES["large"].work.scaled(max(options.scale, 0.2)))


def main() -> int:
    options = read_options()
    # So that its servers are stopped when it is terminated, as they are on Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    cache = options.cache.resolve()
    cache.mkdir(parents=True, exist_ok=True)
    output = options.output or cache / time.strftime("table-%Y%m%d-%H%M%S.md")
    with tempfile.TemporaryDirectory(prefix="turnproof-peers-") as folder, StandIns.serving() as standins:
        chosen = options.peers if "command" in options.parts else []
        peers = {name: PEERS[name](cache / name, Path(folder) / name) for name in chosen}
        began, table = time.monotonic(), Table(output)
        table.begin()
        Sitting(options, table, standins).hold(peers)
    table.say(f"\nThe sitting took {(time.monotonic() - began) / 60:.1f} minutes.\n")
    print(f"The table is in {output}", file=sys.stderr)
    return table.has_faults


if __name__ == "__main__":
    sys.exit(main())

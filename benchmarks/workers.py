"""The rows of runs that are started in the studio and played by workers."""

import math
from dataclasses import replace
from functools import partial

from benchmarks.commands import WIRES, title
from benchmarks.rounds import Figures, Rounds
from benchmarks.site import Site
from benchmarks.table import Table
from benchmarks.work import Work

MOST_OVER_COMMAND = 1.25
CAPACITY, CREWS, LEAST_GAIN = 20, (1, 2, 4), 3
SLOW_BOT = Work(240, bot_ms=250, bot_limit=1000)


def warm_up(site: Site) -> None:
    """A worker loads a model's library when it first needs it."""
    for wire in WIRES:
        site.run_in_studio(Work(2, wire), math.inf)


def beside_command(table: Table, rounds: Rounds, site: Site, work: Work) -> None:
    ways = rounds.play({"command": partial(site.run_command, work), "studio": partial(site.run_in_studio, work)})
    command, studio = ways.values()
    name, goal = f"In the browser on {site.database}, {title(work)}", f"at most {MOST_OVER_COMMAND}×"
    if command.fault or studio.fault:
        table.add(name, studio if studio.fault else Figures(fault=f"the command had {command.fault}"), goal=goal)
        return
    ratio = studio.seconds / command.seconds
    table.add(name, studio, f"{ratio:.2f}× the command's {command}", goal, ratio <= MOST_OVER_COMMAND)


def scale_out(table: Table, rounds: Rounds, site: Site, scale: float) -> None:
    site.environment["TURNPROOF_WORKER_CAPACITY"] = str(CAPACITY)
    site.serve()
    work, alone = SLOW_BOT.scaled(scale), math.nan
    suite = site.suite_of(work)
    for crew in CREWS:
        site.hire(crew)
        site.standins.expect(replace(work, bot_ms=10))
        site.studio.time_run(suite)
        # The bot has no limit to speak of, so what must hold is the workers' own.
        attempt = partial(site.run_in_studio, replace(work, bot_limit=crew * CAPACITY), suite=suite)
        [ours] = rounds.play({"studio": attempt}).values()
        name = f"A slow bot, {work.tests} tests, {crew} × capacity {CAPACITY}, on {site.database}"
        seconds = math.nan if ours.fault else ours.seconds
        alone = seconds if crew == 1 else alone
        gain = alone / seconds
        result = "" if math.isnan(gain) else f"{gain:.2f}× one worker"
        if crew == CREWS[-1]:
            table.add(name, ours, result, f"{LEAST_GAIN}×", gain >= LEAST_GAIN if result else None)
        else:
            table.add(name, ours, result)

"""The rows of `turnproof run`: beside the peers, and by itself on other shapes."""

import math
from dataclasses import dataclass, field, replace
from functools import partial

from benchmarks.peers import Peer
from benchmarks.rounds import Attempt, Figures, Rounds, fastest
from benchmarks.site import Site
from benchmarks.table import Table
from benchmarks.work import Work

WIRES = {"anthropic": "Anthropic", "openai": "OpenAI"}
WARM_UP = Work(1, "openai")


@dataclass
class Race:
    work: Work
    # How many times as fast as the fastest peer Turnproof is to be, by wire.
    goals: dict[str, int]
    # The likely fastest first, so that the others meet their bound early.
    order: list[str] = field(default_factory=lambda: ["deepeval", "promptfoo", "inspect"])
    counts_memory: bool = False

    def works(self, scale: float) -> list[Work]:
        return [replace(self.work.scaled(scale), wire=wire) for wire in self.goals]


RACES = {
    "one": Race(Work(1), {"": 2}),
    "plain": Race(Work(500), {"": 2}),
    "large": Race(Work(5000), {"": 3}, counts_memory=True),
    "judged": Race(Work(500), {"anthropic": 2, "openai": 3}, ["promptfoo", "deepeval", "inspect"]),
    "lifelike": Race(Work(100, bot_ms=200, model_ms=800), {"anthropic": 2}, ["inspect", "deepeval", "promptfoo"]),
}


def title(work: Work) -> str:
    tests = f"{work.tests:,} {'judged' if work.wire else 'plain'} test{'s' * (work.tests > 1)}"
    return tests + (f", {WIRES[work.wire]} wire" if work.wire else "") + (", lifelike" if work.model_ms else "")


def warm_up(site: Site, peers: dict[str, Peer]) -> None:
    """Makes each runner's database and bytecode, and brings its files into memory."""
    for wire in WIRES:
        site.run_command(replace(WARM_UP, wire=wire), math.inf)
    for peer in peers.values():
        peer.run(site.standins, WARM_UP, math.inf)


def standing(race: Race, work: Work, ours: Figures, peers: dict[str, Figures]) -> tuple[str, str, bool | None]:
    """The result, the goal and whether it was met. A peer with a wrong result may have been the fastest."""
    times, least = race.goals[work.wire], work.least_seconds
    goal = f"1/{times} of the time above {least:.1f} s" if least else f"{times}×"
    goal += ", in less memory" if race.counts_memory else ""
    if not peers or any(entry.fault for entry in (ours, *peers.values())):
        return "", goal, None
    our_time, their_time = ours.seconds - least, fastest(peers) - least
    result = f"{our_time:.2f} s above, against {their_time:.2f} s: " if least else ""
    result += f"{their_time / our_time:.2f}×"
    is_lean = ours.megabytes < min(entry.megabytes for entry in peers.values())
    if race.counts_memory:
        result += ", in less memory" if is_lean else ", not in less memory"
    return result, goal, our_time * times <= their_time and (is_lean or not race.counts_memory)


def race_peers(table: Table, rounds: Rounds, site: Site, peers: dict[str, Peer], race: Race, scale: float) -> None:
    works = race.works(scale)
    # The peers' one timing, on the OpenAI wire, stands against both of ours.
    their_work = replace(works[0], wire=works[0].wire and "openai")
    theirs: dict[str, Attempt] = {
        name: partial(peers[name].run, site.standins, their_work) for name in race.order if name in peers
    }
    figures = rounds.play({work.wire: partial(site.run_command, work) for work in works}, theirs)
    others = {name: figures[name] for name in theirs}
    for work in works:
        ours = figures[work.wire]
        table.add(f"`turnproof run`, {title(work)}", ours, *standing(race, work, ours, others), peers=others)


def time_shape(table: Table, rounds: Rounds, site: Site, name: str, work: Work) -> None:
    [ours] = rounds.play({name: partial(site.run_command, work)}).values()
    each = "" if ours.fault else f"{1000 * ours.seconds / (work.tests * work.turns):.2f} ms a turn"
    table.add(f"{name}, {work.tests:,} conversations", ours, each)

"""Prints the figures in docs/sandbox.md: python -m tests.sandbox.measure"""

import asyncio
import statistics
import time

from agents.sandbox import Sandbox
from tests.sandbox.support import running
from tests.sandbox.test_everyday_scripts import CONTEXT, SCRIPTS


async def measure(name, call, times):
    milliseconds = []
    for number in range(times + 1):
        started = time.perf_counter()
        await call(number)
        milliseconds.append((time.perf_counter() - started) * 1000)
    first, *later = milliseconds
    slow = statistics.quantiles(later, n=20)[-1]
    print(f"{name}: first {first:.0f} ms, median {statistics.median(later):.2f} ms, 95th percentile {slow:.2f} ms")


async def main():
    sandbox = Sandbox()
    await measure("regex", lambda number: sandbox.search(rf"gate \d+|{number}", ["Go to gate 12."]), 10_000)
    await measure("render", lambda number: sandbox.render("A {{ tone }} tone?", {"tone": number}), 2_000)
    await measure("script", lambda number: running(sandbox, SCRIPTS[number % 30][2], CONTEXT), 600)
    await sandbox.close()


if __name__ == "__main__":
    asyncio.run(main())

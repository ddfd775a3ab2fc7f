import asyncio

from studio.lib.limits import Limiter


def test_a_waiter_that_is_cancelled_gives_its_place_back():
    async def scenario():
        gate = Limiter().gate("bot", 1)

        async def enter():
            async with gate:
                return "in"

        async with gate:
            waiting, admitted, last = (asyncio.create_task(enter()) for _ in range(3))
            await asyncio.sleep(0)
            waiting.cancel()
        admitted.cancel()
        return await asyncio.wait_for(last, 10)

    assert asyncio.run(scenario()) == "in"


def test_starts_are_booked_a_spacing_apart_and_an_urgent_one_is_not_booked_behind_the_queue():
    booked, started = [], []

    class Hasty(Limiter):
        async def book(self, limit):
            booked.append(round(await super().book(limit), -1))
            return 0

    async def scenario():
        limiter = Hasty()

        async def request(name):
            async with limiter.gate("bot", 9, per_minute=2, urgent=name == "urgent"):
                started.append(name)

        await asyncio.gather(*map(request, ["first", "second", "third", "urgent"]))

    asyncio.run(scenario())
    assert (booked, started) == ([0, 30, 60, 90], ["first", "urgent", "second", "third"])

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

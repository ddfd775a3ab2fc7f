"""Plain conditions need only a stored reply, so the web process checks them itself."""

import asyncio
from typing import Any

from conditions.scene import Scene
from conditions.spec import ConditionSpec
from studio.lib.loop import wait_for
from studio.lib.masking import Masker


def try_out(pairs: list[tuple[ConditionSpec, Scene]]) -> list[dict[str, Any]]:
    async def evaluate() -> list[dict[str, Any]]:
        verdicts, masker = await asyncio.gather(*(spec.evaluate(scene) for spec, scene in pairs)), Masker()
        return [verdict.as_data(masker) for verdict in verdicts]

    return wait_for(evaluate()) if pairs else []

"""DeepEval grades finished transcripts, so the conversations are played first."""

import asyncio
import json
from typing import Any

import aiohttp
from conversation import WORK, holds, play, report
from deepeval import evaluate
from deepeval.evaluate.configs import AsyncConfig, CacheConfig, DisplayConfig
from deepeval.metrics import BaseMetric
from deepeval.test_case import LLMTestCase


class Plain(BaseMetric):
    __name__ = "Plain conditions"

    def __init__(self) -> None:
        self.threshold = 1

    def measure(self, test_case: LLMTestCase, *_: Any, **__: Any) -> float:
        pairs = zip(json.loads(test_case.expected_output), json.loads(test_case.actual_output), strict=True)
        self.success = all([holds(turn, reply) for turn, reply in pairs])  # noqa: C419  (every turn is checked)
        self.score = float(self.success)
        return self.score

    async def a_measure(self, test_case: LLMTestCase, *_: Any, **__: Any) -> float:
        return self.measure(test_case)

    def is_successful(self) -> bool:
        return self.success


def judges() -> list[BaseMetric]:
    from deepeval.metrics import GEval
    from deepeval.models import DeepEvalBaseLLM
    from deepeval.test_case import SingleTurnParams
    from openai import AsyncOpenAI

    class OneClient(DeepEvalBaseLLM):
        """DeepEval's own model makes a new client for each call, which takes longer than all the rest."""

        def load_model(self) -> AsyncOpenAI:
            return AsyncOpenAI(base_url=f"{WORK['url']}/v1", api_key="stand-in-key")

        def get_model_name(self) -> str:
            return "stand-in"

        def generate(self, prompt: str, schema: Any) -> Any:
            return asyncio.run(self.a_generate(prompt, schema))

        async def a_generate(self, prompt: str, schema: Any) -> Any:
            form = {"type": "json_schema", "json_schema": {"name": "verdict", "schema": WORK["verdict_schema"]}}
            messages = [{"role": "user", "content": prompt}]
            answer = await self.model.chat.completions.create(model="stand-in", messages=messages, response_format=form)
            return schema.model_validate_json(answer.choices[0].message.content)

    seen, model = [SingleTurnParams.INPUT, SingleTurnParams.ACTUAL_OUTPUT], OneClient()
    return [GEval(step, seen, evaluation_steps=[step], model=model) for step in WORK["criteria"]]


async def play_all() -> list[list[dict[str, Any]]]:
    async with aiohttp.ClientSession() as client:
        return await asyncio.gather(*(play(client, case) for case in range(len(WORK["conversations"]))))


def cases_of(case: int, replies: list[dict[str, Any]]) -> list[LLMTestCase]:
    """One for the whole conversation is quickest, but a judge must see one turn at a time."""
    turns = WORK["conversations"][case]
    size = 1 if WORK["criteria"] else len(turns)
    return [
        LLMTestCase(
            name=f"{case} {at}",
            input=turns[at][0],
            expected_output=json.dumps(turns[at : at + size]),
            actual_output=json.dumps(replies[at : at + size]),
        )
        for at in range(0, len(turns), size)
    ]


transcripts = asyncio.run(play_all())
cases = [part for case, replies in enumerate(transcripts) for part in cases_of(case, replies)]
results = evaluate(
    cases,
    [Plain(), *(judges() if WORK["criteria"] else [])],
    async_config=AsyncConfig(max_concurrent=WORK["model_limit"] // 2),
    display_config=DisplayConfig(show_indicator=False, print_results=False, inspect_after_run=False),
    cache_config=CacheConfig(write_cache=False),
).test_results
assert len(results) == len(cases)
failed = {int(result.name.split()[0]) for result in results if not result.success}
report([case not in failed for case in range(len(transcripts))])

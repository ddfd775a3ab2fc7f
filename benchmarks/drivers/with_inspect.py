"""A solver plays each conversation, and a scorer asks the model about all its turns at once."""

import asyncio
import json
from typing import Any

import aiohttp
from conversation import WORK, holds, play, report
from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import GenerateConfig, ResponseSchema, get_model
from inspect_ai.scorer import CORRECT, INCORRECT, Score, Scorer, Target, accuracy, scorer
from inspect_ai.solver import Generate, Solver, TaskState, solver

VERDICT = GenerateConfig(response_schema=ResponseSchema(name="verdict", json_schema=WORK["verdict_schema"]))
clients: list[aiohttp.ClientSession] = []
# Kept here, which is quicker than reading the log back.
passes: dict[int, bool] = {}


@solver
def converse() -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        if not clients:
            clients.append(aiohttp.ClientSession())
        state.metadata["replies"] = await play(clients[0], state.metadata["case"])
        return state

    return solve


async def judge(criterion: str, message: str, reply: dict[str, Any]) -> bool:
    answer = await get_model().generate(f"{criterion}\nUser: {message}\nBot: {reply['replies']}", config=VERDICT)
    return json.loads(answer.completion)["pass"]


@scorer(metrics=[accuracy()])
def conditions() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        case = state.metadata["case"]
        turns = list(zip(WORK["conversations"][case], state.metadata["replies"], strict=True))
        asked = [judge(criterion, turn[0], reply) for turn, reply in turns for criterion in WORK["criteria"]]
        passes[case] = all([holds(turn, reply) for turn, reply in turns] + await asyncio.gather(*asked))
        return Score(value=CORRECT if passes[case] else INCORRECT)

    return score


samples = [Sample(turns[0][0], metadata={"case": case}) for case, turns in enumerate(WORK["conversations"])]
model = {"model": "openai-api/standin/stand-in", "model_base_url": f"{WORK['url']}/v1"}
[log] = eval(
    Task(dataset=samples, solver=converse(), scorer=conditions()),
    **(model if WORK["criteria"] else {"model": None}),
    max_connections=WORK["model_limit"],
    max_samples=WORK["model_limit"],
    display="none",
)
assert log.status == "success", log.error
report([passes[case] for case in range(len(samples))])

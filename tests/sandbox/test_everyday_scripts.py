import json
import re
from pathlib import Path

import pytest

from agents.sandbox import MODULES, REFERENCE, HttpAnswer, ScriptContext
from studio.lib.conversation import Exchange, Reply
from tests.sandbox.support import run

SCRIPTS = re.findall(
    r"^### (.+?) => (.+?)\n(.*?)(?=^### |\Z)",
    Path(__file__).with_name("everyday_scripts.txt").read_text(encoding="utf-8"),
    re.MULTILINE | re.DOTALL,
)
BOOKED = Reply(
    texts=[
        "Sorry about that. I booked Lisbon for €1,249.50 in all.",
        "Your ticket is waiting at https://example.com/t?ref=AB12CD",
    ],
    slots={"destination": "Lisbon", "depart": "2031-02-03", "return": "2031-02-10", "total": 1249.5, "ref": "AB12CD"},
    tool_calls=[
        {"name": "search_flights", "arguments": {"to": "LIS", "passengers": 2}},
        {"name": "book", "arguments": {"flight": "TP1"}, "result": {"ref": "AB12CD"}},
    ],
    events=[{"type": "retrieval", "chunks": ["baggage", "refunds"]}],
)
CONTEXT = ScriptContext(
    [Exchange("Lisbon", Reply(texts=["When?"], slots={"destination": "Lisbon"})), Exchange("3 to 10 February", BOOKED)],
    {},
    {"wanted": ["baggage"], "table": "city,limit\nLisbon,1300\nOslo,900"},
)


async def complete(prompt, as_json):
    return {"score": 5} if as_json else "Yes, it is."


async def fetch(request):
    found = request.url.endswith("?ref=AB12CD")
    return HttpAnswer(200 if found else 404, {}, json.dumps({"total": 1249.5, "status": "confirmed"}))


@pytest.mark.parametrize(("message", "code"), [script[1:] for script in SCRIPTS], ids=[script[0] for script in SCRIPTS])
def test_an_everyday_script_runs_unchanged(sandbox, message, code):
    result = run(sandbox, code, CONTEXT, complete=complete, fetch=fetch)
    assert (result.passed, result.message) == (True, message)


def test_everything_in_the_reference_exists(sandbox):
    lines = [*(f"import {name}" for name in MODULES), *(entry.name for entry in REFERENCE), "return True"]
    assert run(sandbox, "\n".join(lines), CONTEXT, complete=complete).passed


def test_the_manual_lists_every_module(pytestconfig):
    manual = (pytestconfig.rootpath / "docs/scripts.md").read_text(encoding="utf-8")
    assert [name for name in MODULES if f"`{name}`" not in manual] == []

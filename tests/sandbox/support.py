import asyncio
import textwrap

import pytest

from agents.sandbox import SandboxError, ScriptContext, ScriptLimits, ScriptServices, ServiceError
from studio.lib.conversation import Exchange, Reply
from studio.lib.loop import wait_for

NO_RESTRICTED_PYTHON = """
import ast, builtins
from child import names, policy
def unrestricted(code):
    tree = ast.parse("def script(): pass")
    tree.body[0].name, tree.body[0].body = policy.ENTRY, ast.parse(code).body
    for node in ast.walk(tree):
        if isinstance(node, ast.Return):
            node.value = ast.Tuple([node.value, ast.Constant(1)], ast.Load())
    return compile(ast.fix_missing_locations(tree), "<script>", "exec")
policy.compile_script = unrestricted
names._BUILTINS = vars(builtins)
"""
NO_SECCOMP = "from child import seccomp; seccomp._PRCTL = None"
NO_RLIMITS = "import resource; resource.setrlimit = lambda *_: None"
SAME_USER = "import os; os.geteuid = lambda: 1"


async def no_hosts(request):
    raise ServiceError("No host is allowed.")


def context(variables=None, **parts):
    return ScriptContext([Exchange("Hello", Reply(**{"texts": ["Hi"]} | parts))], {}, variables or {})


def running(sandbox, code, given=None, *, complete=None, fetch=no_hosts, weak=False, **limits):
    return sandbox.run_script(
        textwrap.dedent(code).removeprefix("\n"),
        given or context(),
        services=ScriptServices(complete, fetch),
        limits=ScriptLimits(**limits),
        allow_weak_isolation=weak,
    )


def run(*arguments, **options):
    return wait_for(running(*arguments, **options))


def error_of(work):
    with pytest.raises(SandboxError) as caught:
        wait_for(work)
    return caught.value


def broken(*arguments, **options):
    return error_of(running(*arguments, **options))


def together(works):
    async def gather():
        return await asyncio.gather(*works, return_exceptions=True)

    return wait_for(gather())

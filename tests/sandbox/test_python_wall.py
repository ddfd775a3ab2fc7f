"""The first wall alone: the process around it is left open."""

from tests.sandbox.support import NO_RLIMITS, NO_SECCOMP, SAME_USER, broken, context, run

REFUSED = [
    "open(variables['path'], 'w')",
    "import os",
    "import socket",
    "import subprocess",
    "from json import codecs",
    "from json import scanner",
    "from io import open as o",
    "from . import walls",
    "__import__('os')",
    "eval('1')",
    "globals()",
    "().__class__.__base__",
    "getattr(http.get, '__glo' + 'bals__')",
    "(x for x in []).gi_frame",
    "'{0.__globals__}'.format(http.get)",
    "'{0:{1.gi_frame}}'.format(1, (x for x in []))",
    "str.format('{0.__globals__}', http.get)",
    "conversation_state._this_turn",
    "import operator; operator.attrgetter('get.__globals__')(http)",
    "import enum\n    class Own(enum.Enum): pass\n    Own._convert_",
    "match http.get:\n        case object(__globals__=found): pass",
    "import operator; operator.methodcaller('__getattribute__', '__globals__')(http.get)",
    "import dataclasses, typing; dataclasses.dataclass(typing.TypedDict('Own', {'a=1': int}))",
    "from dataclasses import make_dataclass",
    "from xml.etree.ElementTree import parse",
    "class Own(metaclass=print): pass",
    "class Own:\n        def __del__(self): pass",
]
ABSENT = [
    "import json; json.codecs",
    "import io; io.open",
    "import ast; ast.parse",
    "import dataclasses as d\n@d.dataclass\nclass Own:\n    a: int\nd.fields(Own)[0].name = 'a=1'",
    "import string; string.Formatter",
    "import typing; typing.get_type_hints",
    "import collections; collections.abc.sys",
    "type(type(1))('Own', (), {})",
]


def test_the_ways_into_the_interpreter_are_shut(altered_sandbox, tmp_path):
    sandbox = altered_sandbox(NO_SECCOMP, NO_RLIMITS, SAME_USER)
    given = context({"path": str(tmp_path / "made")})
    for statement in REFUSED:
        error = broken(sandbox, f"try:\n    {statement}\nexcept: pass\nreturn True", given, weak=True)
        assert str(error).startswith("Scripts cannot"), statement
        assert error.line >= 2, statement
    for statement in ABSENT:
        assert "stopped with" in str(broken(sandbox, f"{statement}\nreturn True", weak=True)), statement
    assert not (tmp_path / "made").exists()


def test_a_withheld_name_is_free_for_a_script_to_define(sandbox):
    assert run(sandbox, "open = True\ndef check(input): return input\nreturn check(open)").passed

"""The life of a script's process: read the job, lock, compile, run, report."""

import json
import math
import mmap
import sys
import traceback
from types import CodeType
from typing import Any, NoReturn

from . import channel, hints, modules, names, policy, walls, wire

_RETURN_FORMS = 'It must return True, False, (True, "message") or (False, "reason").'
_RESERVE_BYTES = 4 << 20


class _NoLateImports:
    """Library code that imports on first use would fail with an error that a script could catch."""

    def find_spec(self, name: str, *_: object) -> NoReturn:
        channel.stop(f"The script needs “{name}”, which is not available to scripts.")


def prepare() -> None:
    """The work that every fork would otherwise repeat."""
    modules.load()
    policy.compile_script("for x in []:\n    print(x.y)\nreturn True")


def run(parent: int) -> NoReturn:
    job = json.loads(wire.read(0))
    # Given back when memory runs out, to leave room for saying so.
    reserve = mmap.mmap(-1, _RESERVE_BYTES)
    channel.OUTPUT.limit = job["printed_characters"]
    sys.stdout = channel.OUTPUT
    channel.start_clock(job["seconds"])
    in_force = walls.lock(job["megabytes"], cpu_seconds=math.ceil(job["seconds"]) + 2, parent=parent)
    if job.get("needs_seccomp") and not in_force["seccomp"]:
        channel.stop("The script was not run, because its process could not be walled off.")
    try:
        code = policy.compile_script(job["code"])
        ending = {"passed": True, "message": ""} if job["data"] is None else _execute(code, job)
    except policy.NotAllowedError as error:
        ending = {"error": str(error), "line": error.line}
    except BaseException as error:
        reserve.close()
        ending = {"error": _cause(error, job), "line": _line(error)}
    longest = job["message_characters"] + 1
    channel.finish({key: value[:longest] if isinstance(value, str) else value for key, value in ending.items()})


def _execute(code: CodeType, job: dict[str, Any]) -> dict[str, Any]:
    namespace = names.namespace(job["data"], has_model=job["has_model"])
    exhausted = namespace[policy.EXHAUSTED]
    sys.meta_path.insert(0, _NoLateImports())
    exec(code, namespace)
    returned = namespace.pop(policy.ENTRY)()
    if exhausted[0] is not None:
        raise exhausted[0]
    if returned is None:
        return {"error": f"The script ended without returning anything. {_RETURN_FORMS}"}
    value, line = returned
    if isinstance(value, bool):
        return {"passed": value, "message": ""}
    if isinstance(value, tuple) and len(value) == 2 and isinstance(value[0], bool) and isinstance(value[1], str):
        return {"passed": value[0], "message": value[1]}
    return {"error": f"The script returned {value!r}. {_RETURN_FORMS}{hints.for_returned(value)}", "line": line}


def _cause(error: BaseException, job: dict[str, Any]) -> str:
    if isinstance(error, MemoryError):
        return f"The script went over its memory limit of {job['megabytes']} MB."
    if isinstance(error, RecursionError):
        return "The script went too deep; a function may be calling itself without end."
    if isinstance(error, KeyError):
        return f"The script looked up {error}, which is not there (KeyError)."
    detail = str(error).rstrip(".")
    return f"The script stopped with {type(error).__name__}{': ' if detail else ''}{detail}.{hints.for_error(error)}"


def _line(error: BaseException) -> int | None:
    frames = traceback.walk_tb(error.__traceback__)
    lines = [line for frame, line in frames if frame.f_code.co_filename == channel.FILENAME]
    return lines[-1] if lines else None

"""The sandbox of this process. It lives on the process's event loop."""

from functools import cache

from agents.sandbox import Sandbox


@cache
def sandbox() -> Sandbox:
    return Sandbox()

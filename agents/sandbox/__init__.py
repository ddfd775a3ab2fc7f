"""Runs users' regexes, Jinja2 instructions and scripts in limited child processes."""

from agents.sandbox.child.catalogue import MODULES
from agents.sandbox.hosts import AllowedHosts, normalise_host
from agents.sandbox.reference import REFERENCE, ContextName
from agents.sandbox.sandbox import Sandbox
from agents.sandbox.values import (
    HttpAnswer,
    HttpRequest,
    Isolation,
    SandboxError,
    ScriptContext,
    ScriptLimits,
    ScriptResult,
    ScriptServices,
    ScriptsOffError,
    ServiceError,
)

__all__ = [
    "MODULES",
    "REFERENCE",
    "AllowedHosts",
    "ContextName",
    "HttpAnswer",
    "HttpRequest",
    "Isolation",
    "Sandbox",
    "SandboxError",
    "ScriptContext",
    "ScriptLimits",
    "ScriptResult",
    "ScriptServices",
    "ScriptsOffError",
    "ServiceError",
    "normalise_host",
]

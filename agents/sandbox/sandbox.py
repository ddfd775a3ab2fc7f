"""The one object that the application holds. Each kind of helper starts when it is first needed."""

from typing import Any

from agents.sandbox.scripts import Scripts
from agents.sandbox.templates import Templates
from agents.sandbox.values import Isolation, ScriptContext, ScriptLimits, ScriptResult, ScriptServices
from agents.sandbox.worker import Worker

DEFAULT_LIMITS = ScriptLimits()


class Sandbox:
    """Use it from one event loop, with any number of calls at once. Whatever goes wrong is a SandboxError."""

    def __init__(self) -> None:
        self._patterns = Worker(
            "patterns", subject="The pattern", advice="; a repeat inside a repeat, such as (a+)+, is the usual cause"
        )
        self._templates = Templates()
        self._scripts = Scripts()

    async def close(self) -> None:
        await self._patterns.close()
        await self._templates.close()
        await self._scripts.close()

    async def check_pattern(self, pattern: str) -> None:
        await self.search(pattern, [])

    async def search(self, pattern: str, texts: list[str], *, ignore_case: bool = False) -> str | None:
        """What matched in the first text that matches. It may be empty, so compare it with None."""
        matched: str | None = await self._patterns.ask("search", pattern, texts, ignore_case)
        return matched

    async def template_variables(self, template: str) -> list[str]:
        """The names that the template needs to be given, in order of use."""
        return await self._templates.variables(template)

    async def render(self, template: str, variables: dict[str, Any]) -> str:
        return await self._templates.render(template, variables)

    async def check_script(self, code: str) -> None:
        """Compiles the script and runs none of it, so it works under any isolation."""
        await self._scripts.check(code)

    async def run_script(
        self,
        code: str,
        context: ScriptContext,
        *,
        services: ScriptServices,
        limits: ScriptLimits = DEFAULT_LIMITS,
        allow_weak_isolation: bool = False,
    ) -> ScriptResult:
        return await self._scripts.run(code, context, services, limits, allow_weak_isolation)

    async def isolation(self) -> Isolation:
        return await self._scripts.isolation()

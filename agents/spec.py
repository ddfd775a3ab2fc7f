"""Global Agents: written once, used by many tests."""

import keyword
from typing import Annotated, Any, ClassVar, Protocol

from pydantic import AfterValidator, Field

from agents.sandbox import Sandbox, SandboxError
from studio.lib.conversation import Part, fingerprint
from studio.lib.spec import AS_TEXT, AS_VALUE, FieldError, FilledText, Name, Spec, Values


def _usable_names(variables: dict[str, Any]) -> dict[str, Any]:
    for name in variables:
        if not name.isidentifier() or keyword.iskeyword(name):
            raise ValueError(
                f"“{name}” cannot be a variable's name. Use letters, digits and _, and start with a letter."
            )
    return variables


Variables = Annotated[Values, AfterValidator(_usable_names)]


def with_line(error: SandboxError) -> str:
    return f"Line {error.line}: {error}" if error.line else str(error)


class TextError(FieldError):
    """A fault in an agent's prose or code."""

    def __init__(self, field: str, cause: SandboxError | str) -> None:
        super().__init__(field, cause if isinstance(cause, str) else with_line(cause))
        self.line = None if isinstance(cause, str) else cause.line


async def variables_in(instructions: str, sandbox: Sandbox, field: str = "instructions") -> list[str]:
    try:
        return await sandbox.template_variables(instructions)
    except SandboxError as error:
        raise TextError(field, error) from None


async def refuse_unknown_variables(
    instructions: str, variables: dict[str, Any], sandbox: Sandbox, field: str = "instructions"
) -> None:
    for name in await variables_in(instructions, sandbox, field):
        if name not in variables:
            known = f"The variables are: {', '.join(variables)}." if variables else "There are no variables."
            raise TextError(field, f"{{{{ {name} }}}} is not a variable. {known}")


class AgentSpec(Spec):
    key: ClassVar[str]
    label: ClassVar[str]
    # The setting that holds its prose or code.
    text_field: ClassVar[str]
    # The relation by which tests name it.
    used_in: ClassVar[str] = "conditions"

    name: Name
    provider: Name | None = None
    model: Name | None = None
    temperature: Annotated[float | None, Field(ge=0, le=2, strict=True), AS_VALUE] = None
    variables: Variables = {}

    @property
    def asks_model(self) -> bool:
        """If so, with no `provider` it asks the default one."""
        return True

    def version_data(self) -> dict[str, Any]:
        """What a version holds. The name belongs to the agent."""
        return {key: value for key, value in self.as_data().items() if key != "name"}

    async def verify(self, sandbox: Sandbox) -> None:
        """Raises TextError for a fault that must keep it from being saved."""
        raise NotImplementedError


class JudgeSpec(AgentSpec):
    key = "judge"
    label = "LLM Judge"
    text_field = "instructions"

    history: Annotated[int | None, Field(ge=0, le=10_000, strict=True), AS_VALUE] = None
    instructions: Annotated[FilledText, Field(max_length=100_000)]

    async def verify(self, sandbox: Sandbox) -> None:
        await refuse_unknown_variables(self.instructions, self.variables, sandbox)


class ScriptSpec(AgentSpec):
    key = "script"
    label = "Custom Script"
    text_field = "code"

    needs: Annotated[list[Annotated[Part, AS_TEXT]], AfterValidator(lambda parts: sorted(set(parts)))] = []
    code: Annotated[FilledText, Field(max_length=100_000)]

    @property
    def asks_model(self) -> bool:
        return self.provider is not None

    async def verify(self, sandbox: Sandbox) -> None:
        try:
            await sandbox.check_script(self.code)
        except SandboxError as error:
            raise TextError("code", error) from None


class SimulatorSpec(AgentSpec):
    key = "simulator"
    label = "Simulated User"
    text_field = "persona"
    used_in = "turns"

    persona: Annotated[FilledText, Field(max_length=100_000)]

    @property
    def character(self) -> str:
        """Stands for who it plays, whatever it is called and whichever model plays it."""
        return fingerprint([self.persona, self.variables])

    async def verify(self, sandbox: Sandbox) -> None:
        await refuse_unknown_variables(self.persona, self.variables, sandbox, "persona")


AGENT_KINDS: dict[str, type[AgentSpec]] = {kind.key: kind for kind in (JudgeSpec, ScriptSpec, SimulatorSpec)}

# An agent's kind and name.
AgentName = tuple[str, str]


class Asker(Protocol):
    """A part of a test that may call on an agent or a model: a condition, or a turn that is simulated."""

    @property
    def agent(self) -> AgentName | None: ...

    @property
    def asks_default_model(self) -> bool: ...

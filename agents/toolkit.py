"""What conditions can call on during a run: models, judges, scripts and the sandbox."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from agents import shared
from agents.judging import Judgement, VerdictStore, judge, masked, read_json
from agents.providers import Model, ModelError, Question
from agents.sandbox import (
    AllowedHosts,
    HttpAnswer,
    HttpRequest,
    Sandbox,
    SandboxError,
    ScriptContext,
    ScriptServices,
    ScriptsOffError,
    ServiceError,
)
from agents.spec import AgentName, AgentSpec, JudgeSpec, ScriptSpec, with_line
from studio.lib.conversation import PARTS, Exchange, last_turn, whole_reply
from studio.lib.http import Http
from studio.lib.masking import Masker


class NoProviderError(Exception):
    pass


@dataclass
class ScriptOutcome:
    """`passed` is None when the script gave no verdict, and `message` then says why."""

    passed: bool | None = None
    message: str = ""
    printed: str = ""
    line: int | None = None
    tokens: int = 0
    cost: float = 0.0
    fatal: bool = False
    # The name of the page where the cause of an error is put right.
    fix: str = ""


@dataclass
class Toolkit:
    masker: Masker = field(default_factory=Masker)
    # By provider name.
    models: Mapping[str, Model] = field(default_factory=dict)
    default_provider: str | None = None
    agents: Mapping[AgentName, AgentSpec] = field(default_factory=dict)
    hosts: AllowedHosts = field(default_factory=lambda: AllowedHosts({}, Http(), Masker()))
    allow_weak_isolation: bool = False
    sandbox: Sandbox = field(default_factory=shared.sandbox)
    verdicts: VerdictStore | None = None
    reuse: bool = False

    @property
    def asking_afresh(self) -> "Toolkit":
        return replace(self, reuse=False)

    def model(self, provider: str | None) -> Model:
        name = provider or self.default_provider
        if name is None or name not in self.models:
            missing = f"The model provider “{name}” is gone" if name else "No model provider is set up"
            raise NoProviderError(f"{missing}, so this could not be judged.")
        return self.models[name]

    async def ask_judge(self, spec: JudgeSpec, conversation: Sequence[Exchange]) -> Judgement:
        """Raises NoProviderError, or SandboxError if the instructions cannot be filled in."""
        instructions = await self.sandbox.render(spec.instructions, spec.variables)
        if not instructions.strip():
            raise SandboxError("With these variables the instructions come to nothing, so there was nothing to judge.")
        settings = {"history": spec.history, "model_name": spec.model, "temperature": spec.temperature}
        return await self.judge(instructions, conversation, spec.provider, **settings)

    async def judge(
        self, instructions: str, conversation: Sequence[Exchange], provider: str | None = None, **settings: Any
    ) -> Judgement:
        model = self.model(provider)
        return await judge(
            model, instructions, conversation, masker=self.masker, store=self.verdicts, reuse=self.reuse, **settings
        )

    async def run_script(
        self, spec: ScriptSpec, conversation: Sequence[Exchange], seeded_slots: Mapping[str, Any]
    ) -> ScriptOutcome:
        outcome = ScriptOutcome()
        unreported = whole_reply(last_turn(conversation)).unreported
        if missing := [PARTS[part] for part in spec.needs if part in unreported]:
            outcome.message = f"The script needs {' and '.join(missing)}, which the bot did not report."
            return outcome

        def count(input_tokens: int, output_tokens: int) -> None:
            outcome.tokens += input_tokens + output_tokens
            outcome.cost += self.model(spec.provider).spec.cost(spec.model, input_tokens, output_tokens) or 0

        async def complete(prompt: str, as_json: bool) -> Any:
            system = "Answer with one JSON value and nothing else." if as_json else ""
            try:
                question = Question(system, prompt, model=spec.model, temperature=spec.temperature)
                answer = await self.model(spec.provider).ask(question)
            except NoProviderError as error:
                outcome.fix = "providers"
                raise ServiceError(str(error)) from None
            except ModelError as error:
                outcome.fatal |= error.fatal
                outcome.fix = error.fix
                count(error.input_tokens, error.output_tokens)
                raise ServiceError(str(error)) from None
            count(answer.input_tokens, answer.output_tokens)
            try:
                return read_json(answer.text) if as_json else answer.text
            except ValueError as error:
                raise ServiceError(f"The model's answer could not be read as JSON: {error}") from None

        async def fetch(request: HttpRequest) -> HttpAnswer:
            try:
                return await self.hosts.fetch(request)
            except ServiceError:
                outcome.fix = "script-access"
                raise

        # Masking only the output would miss a secret that the script had cut up or encoded.
        shown = [masked(exchange, self.masker) for exchange in conversation]
        try:
            result = await self.sandbox.run_script(
                spec.code,
                ScriptContext(shown, self.masker.value(dict(seeded_slots)), spec.variables),
                services=ScriptServices(complete if spec.provider else None, fetch),
                allow_weak_isolation=self.allow_weak_isolation,
            )
        except SandboxError as error:
            outcome.message, outcome.printed, outcome.line = with_line(error), error.printed, error.line
            if isinstance(error, ScriptsOffError):
                outcome.fix = "script-access"
        else:
            outcome.passed, outcome.message, outcome.printed = result.passed, result.message, result.printed
        return outcome

"""Asks a model one question at a time, within its provider's limits."""

from dataclasses import replace

from agents.providers import patience
from agents.providers.faults import Fault, Remedy, completion_fault, network_fault, response_fault
from agents.providers.questions import Answer, ModelError, Question
from agents.providers.spec import ProviderSpec
from agents.providers.spending import Spending
from studio.lib.endpoints import Secrets
from studio.lib.http import Http, HttpError
from studio.lib.limits import Gate
from studio.lib.masking import Masker
from studio.lib.text import parse_json, shorten

_MAX_RAW = 20_000


class Model:
    """Make one for each run: after a fatal error it sends nothing more, and raises that error again."""

    def __init__(
        self,
        spec: ProviderSpec,
        secrets: Secrets,
        *,
        http: Http,
        gate: Gate,
        masker: Masker,
        spending: Spending | None = None,
    ) -> None:
        self.spec, in_url = spec.without_secrets()
        secrets = in_url | secrets
        masker.add(*secrets.values())
        self.masker = masker
        self._gate = gate
        self._spending = spending or Spending()
        self._wire = self.spec.wire(secrets, http)
        self._health = patience.Health()
        if self.spec.is_hosted and not any(secrets.values()):
            self._health.stop(Fault("has no API key", "Give it one, or set api_key_env in a suite file.", Remedy.STOP))
        elif not all(secret.isprintable() for secret in secrets.values()):
            self._health.stop(Fault("has a control character in its API key", "Enter the key again.", Remedy.STOP))

    def warm_up(self) -> None:
        self._wire.warm_up()

    async def close(self) -> None:
        await self._wire.close()

    async def ask(self, question: Question, *, retry: bool = True) -> Answer:
        question = replace(question, system=self.masker.text(question.system), prompt=self.masker.text(question.prompt))
        backoff = patience.Backoff()
        while self._health.last_straw is None:
            await self._wire.ready()
            async with self._gate:
                # Either may have come about while this call stood in the queue.
                held_back = self._health.last_straw or (retry and self._health.pause)
                outcome = None if held_back else await self._try(question)
            if isinstance(outcome, Answer):
                self._health.answered()
                return outcome
            await self._health.sleep(self._wait_after(outcome, backoff, retry) if outcome else self._health.pause)
        raise self._error(self._health.last_straw)

    async def _try(self, question: Question) -> Answer | Fault:
        model = question.model or self.spec.model
        while True:
            body = self._wire.body(question, model)
            self._spending.admit()
            try:
                response = await self._wire.send(body)
            except HttpError as error:
                return network_fault(error)
            if response.status not in (400, 422) or not self._wire.adapt(body, response.text):
                break
        if response.status != 200:
            return response_fault(response, body, self.spec)
        try:
            completion = self._wire.read(parse_json(response.text))
        except (AttributeError, LookupError, TypeError, ValueError):
            return response_fault(response, body, self.spec)
        self._spending.pay(self.spec.cost(model, completion.input_tokens, completion.output_tokens))
        if fault := completion_fault(completion, f"{question.system}\n{question.prompt}", self.spec):
            return replace(fault, raw=fault.raw or response.text)
        text, model = self.masker.text(completion.text), self.masker.text(completion.model or model)
        return Answer(text, model, completion.input_tokens, completion.output_tokens)

    def _wait_after(self, fault: Fault, backoff: patience.Backoff, retry: bool) -> float:
        """Seconds until this call's next try. Raises if there is to be none."""
        if fault.remedy is Remedy.NONE:
            self._health.answered()
            raise self._error(fault)
        if fault.remedy is Remedy.STOP:
            raise self._give_up(fault)
        if fault.retry_after > patience.RATE_LIMIT_BOUND:
            raise self._give_up(fault, f" and asks for a wait of {fault.retry_after:,.0f} s")
        if not retry:
            raise self._error(fault)
        self._health.failed(backoff, fault)
        if self._health.is_hopeless:
            raise self._give_up(fault, f", for {patience.CALLS_IN_A_ROW} or more calls in a row")
        wait = backoff.next_wait(fault)
        if wait is None:
            raise self._error(fault)
        return wait

    def _give_up(self, fault: Fault, why: str = "") -> ModelError:
        self._health.stop(replace(fault, cause=fault.cause + why, remedy=Remedy.STOP))
        return self._error(self._health.last_straw or fault)

    def _error(self, fault: Fault) -> ModelError:
        said = shorten(self.masker.text(fault.said), 300)
        message = self.masker.text(f"The model service “{self.spec.name}” {fault.cause}. {fault.advice}")
        return ModelError(
            f"{message} It said: “{said}”" if said else message,
            fatal=fault.remedy is Remedy.STOP,
            raw=self.masker.text(fault.raw)[:_MAX_RAW],
            input_tokens=fault.input_tokens,
            output_tokens=fault.output_tokens,
        )

"""What differs between the bots, judges, scripts and models of two runs, in sentences."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

from agents.providers import ProviderSpec
from agents.spec import AgentName, Asker
from runs.engine.plan import Credentials, Plan
from runs.models import Run
from studio.lib.conversation import fingerprint

SEMANTIC = "semantic conditions"
# These change neither what a bot says nor whether it is waited for.
_NO_MATTER = {"name", "concurrency", "requests_per_minute"}


class AskedModel(NamedTuple):
    name: str
    provider: ProviderSpec


class Setup:
    """A run's frozen plan, for reading."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.plan = Plan.from_data(run.plan, Credentials())

    def model_of(self, name: AgentName | None) -> AskedModel | None:
        """The one that an agent asks, or with None, the one for semantic conditions."""
        agent = self.plan.agents.get(name) if name else None
        if name and not (agent and agent.asks_model):
            return None
        wanted = (agent and agent.provider) or self.plan.default_provider
        provider = next((provider for provider in self.plan.providers if provider.name == wanted), None)
        return AskedModel((agent and agent.model) or provider.model, provider) if provider else None


def differing(before: dict[str, Any], after: dict[str, Any]) -> list[str]:
    """By fingerprint, since Python holds 1 and True to be equal."""
    return [key for key in before | after if fingerprint(before.get(key)) != fingerprint(after.get(key))]


class Setups:
    def __init__(self, run: Run, other: Run) -> None:
        self.here, self.there = Setup(run), Setup(other)
        self._then = f"in run {other.pk}"

    @cached_property
    def names_there(self) -> dict[AgentName, AgentName]:
        """Each agent that both runs have, by its name in this one. It may have been renamed."""
        saved = {saved_as.agent_id: name for name, saved_as in self.there.plan.versions.items()}
        ids = {name: saved_as.agent_id for name, saved_as in self.here.plan.versions.items()}
        names = {name: saved.get(ids.get(name, 0), name) for name in self.here.plan.agents}
        return {name: there for name, there in names.items() if there in self.there.plan.agents}

    def of_runs(self) -> list[str]:
        # The default model is in a plan for judges too, so it is named only where it has judged by itself.
        used = (setup.run.agent_verdicts.filter(agent_name="").exists() for setup in (self.here, self.there))
        semantic = [change for change in self._model(None, None, SEMANTIC) if all(used)]
        return [*self._bot(), *(change for name in self.names_there for change in self._agent(name)), *semantic]

    def of_conditions(self, conditions: Iterable[Asker]) -> list[str]:
        """Only what bears on these."""
        found = list(self._bot())
        for condition in conditions:
            if condition.agent and condition.agent in self.names_there:
                found += self._agent(condition.agent)
            if condition.asks_default_model:
                found += self._model(None, None, SEMANTIC)
        return list(dict.fromkeys(found))

    def _bot(self) -> Iterator[str]:
        run, other, now, then = self.here.run, self.there.run, self.here.plan.bot, self.there.plan.bot
        assert now is not None and then is not None
        if run.bot_id != other.bot_id and now.name != then.name:
            yield f"The bot is “{now.name}”. It was “{then.name}” {self._then}."
        before, after = then.as_data(), now.as_data()
        changed = [key for key in differing(before, after) if key not in _NO_MATTER]
        named = {"url": "address", "model": "model"}
        for key in changed:
            if key in named:
                is_now, was = after.get(key, "not set"), before.get(key, "not set")
                yield f"The bot’s {named[key]} is {is_now}. It was {was} {self._then}."
        if rest := [key.replace("_", " ") for key in changed if key not in named]:
            yield f"These settings of the bot differ: {', '.join(rest)}."

    def _agent(self, name: AgentName) -> Iterator[str]:
        name_there = self.names_there[name]
        now, then = self.here.plan.agents[name], self.there.plan.agents[name_there]
        saved, saved_there = self.here.plan.versions.get(name), self.there.plan.versions.get(name_there)
        subject = f"{now.key} “{now.name}”"
        if saved and saved_there and saved.agent_id == saved_there.agent_id and saved != saved_there:
            yield f"The {subject} is at version {saved.version}. It was at version {saved_there.version} {self._then}."
        elif changed := [k for k in differing(then.as_data(), now.as_data()) if k not in ("name", "provider", "model")]:
            yield f"The {subject} differs in its {', '.join(changed)}."
        yield from self._model(name, name_there, f"the {subject}")

    def _model(self, name: AgentName | None, name_there: AgentName | None, asker: str) -> Iterator[str]:
        now, then = self.here.model_of(name), self.there.model_of(name_there)
        is_now, was = (model.name if model else "not set" for model in (now, then))
        if is_now != was:
            yield f"The model for {asker} is {is_now}. It was {was} {self._then}."
        elif now and then and now.provider.address != then.provider.address:
            yield f"The model for {asker} is at {now.provider.address}. It was at {then.provider.address} {self._then}."

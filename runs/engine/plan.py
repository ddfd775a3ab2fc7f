"""All that a run needs beside its tests, frozen when it starts."""

from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple, Self

from agents.providers import PROVIDERS, ProviderSpec
from agents.spec import AGENT_KINDS, AgentName, AgentSpec
from studio.bots.connectors import CONNECTORS
from studio.bots.spec import BotSpec
from studio.lib.endpoints import Secrets
from studio.lib.masking import Masker


@dataclass
class Credentials:
    bot: Secrets = field(default_factory=dict)
    providers: dict[str, Secrets] = field(default_factory=dict)
    # Each host that scripts may call, with its secret headers.
    hosts: dict[str, Secrets] = field(default_factory=dict)

    def masker(self) -> Masker:
        groups = [self.bot, *self.providers.values(), *self.hosts.values()]
        return Masker(secret for group in groups for secret in group.values())


@dataclass
class Options:
    """What a person chooses for one run."""

    reuse: bool = False
    max_calls: int | None = None
    max_cost: float | None = None

    @property
    def is_capped(self) -> bool:
        return self.max_calls is not None or self.max_cost is not None


class SavedAs(NamedTuple):
    agent_id: int
    version: int


@dataclass
class Plan:
    bot: BotSpec | None = None
    providers: list[ProviderSpec] = field(default_factory=list)
    default_provider: str | None = None
    agents: dict[AgentName, AgentSpec] = field(default_factory=dict)
    # An agent from a file is not among these.
    versions: dict[AgentName, SavedAs] = field(default_factory=dict)
    options: Options = field(default_factory=Options)
    allow_weak_isolation: bool = False
    credentials: Credentials = field(default_factory=Credentials)

    @property
    def unpriced(self) -> list[str]:
        """The models that it may ask whose price is not known."""
        by_name = {provider.name: provider for provider in self.providers}
        asked = [(provider, provider.model) for provider in self.providers if provider.name == self.default_provider]
        for agent in self.agents.values():
            if agent.asks_model and (provider := by_name.get(agent.provider or self.default_provider or "")):
                asked.append((provider, agent.model or provider.model))
        return sorted({f"{model} of {provider.name}" for provider, model in asked if not provider.is_priced(model)})

    def as_data(self) -> dict[str, Any]:
        """Without the credentials."""
        return {
            "bot": self.bot and self.bot.as_data(),
            "providers": [provider.as_data() for provider in self.providers],
            "default_provider": self.default_provider,
            "agents": [
                {"kind": agent.key, "settings": agent.as_data()}
                | dict(zip(("id", "version"), self.versions.get(name, (None, None)), strict=True))
                for name, agent in self.agents.items()
            ],
            "options": asdict(self.options),
            "allow_weak_isolation": self.allow_weak_isolation,
        }

    @classmethod
    def from_data(cls, data: dict[str, Any], credentials: Credentials) -> Self:
        agents = {(agent["kind"], agent["settings"]["name"]): agent for agent in data["agents"]}
        return cls(
            bot=data["bot"] and CONNECTORS[data["bot"]["kind"]].model_validate(data["bot"]),
            providers=[PROVIDERS[provider["kind"]].model_validate(provider) for provider in data["providers"]],
            default_provider=data["default_provider"],
            agents={name: AGENT_KINDS[name[0]].model_validate(agent["settings"]) for name, agent in agents.items()},
            versions={
                name: SavedAs(agent["id"], agent["version"]) for name, agent in agents.items() if agent["version"]
            },
            options=Options(**data["options"]),
            allow_weak_isolation=data["allow_weak_isolation"],
            credentials=credentials,
        )

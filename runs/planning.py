"""Gathers a plan from the studio or from a file."""

from collections.abc import Iterable, Mapping, Sequence

from pydantic import ValidationError

from agents.models import AllowedHost, Provider, WeakIsolationConsent
from agents.spec import AgentName, AgentSpec, Asker, ScriptSpec
from runs.engine.plan import Credentials, Options, Plan, SavedAs
from studio.bots.connectors import CONNECTORS
from studio.bots.models import Bot
from studio.bots.spec import BotSpec
from studio.exchange.document import SuiteDocument, needs
from studio.exchange.loading import saved_needs
from studio.lib.endpoints import Secrets
from studio.lib.spec import problems


class CannotStartError(Exception):
    pass


def studio_plan(bot: Bot | None, agents: Mapping[AgentName, AgentSpec], providers: Iterable[Provider]) -> Plan:
    """Raises UnreadableSecretError."""
    providers = list(providers)
    has_scripts = any(isinstance(agent, ScriptSpec) for agent in agents.values())
    return Plan(
        bot=bot.spec if bot else None,
        providers=[provider.spec for provider in providers],
        default_provider=next((provider.name for provider in providers if provider.is_default), None),
        agents=dict(agents),
        allow_weak_isolation=has_scripts and WeakIsolationConsent.objects.exists(),
        credentials=Credentials(
            bot=bot.secrets if bot else {},
            providers={provider.name: provider.secrets for provider in providers},
            hosts={allowed.host: allowed.secrets for allowed in AllowedHost.objects.all()} if has_scripts else {},
        ),
    )


def plan_for(bot: Bot | None, conditions: Sequence[Asker]) -> Plan:
    agents, versions, providers = saved_needs(conditions)
    plan = studio_plan(bot, agents, providers)
    plan.versions = {name: SavedAs(*version) for name, version in versions.items()}
    return plan


def file_plan(document: SuiteDocument, conditions: Iterable[Asker], environment: Mapping[str, str]) -> Plan:
    """Raises MissingSecretError. Only the providers that the conditions ask need their keys."""
    agents, asked = needs(conditions, document.agents)
    default = document.providers[0].name if document.providers else None
    plan = Plan(agents=agents, default_provider=default, allow_weak_isolation=WeakIsolationConsent.objects.exists())
    for given in document.providers:
        if given.name in asked or (given.name == default and None in asked):
            provider, secrets = given.without_secrets()
            plan.providers.append(provider)
            plan.credentials.providers[provider.name] = secrets | provider.named_secrets(environment)
    if document.bot:
        plan.bot, plan.credentials.bot = document.bot.without_secrets()
    return plan


def choose(plan: Plan, options: Options) -> None:
    """Raises CannotStartError for a cap that could not be kept."""
    if options.max_cost is not None and plan.unpriced:
        raise CannotStartError(f"A cost cap needs prices, and there are none for {', '.join(plan.unpriced)}.")
    plan.options = options


def point_at(plan: Plan, url: str) -> None:
    """Gives the plan's bot another address. Its secrets go along only to the same scheme, host and port."""
    settings = plan.bot.as_data() if plan.bot and plan.bot.address else {"name": "--bot-url", "kind": "http"}
    moved: BotSpec
    try:
        moved, in_address = CONNECTORS[settings["kind"]].model_validate(settings | {"url": url}).without_secrets()
    except ValidationError as error:
        raise CannotStartError(f"The bot's other address cannot be used. {problems(error)[0][1]}") from None
    kept: Secrets = plan.credentials.bot if plan.bot and plan.bot.destinations == moved.destinations else {}
    plan.bot, plan.credentials.bot = moved, kept | in_address

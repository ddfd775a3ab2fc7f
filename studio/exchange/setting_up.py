"""All that one file brings but its tests: the bot, providers, agents and the suite."""

from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any

from agents.editing.usage import Usage, losses_from
from agents.models import Agent, Provider
from agents.spec import AgentSpec
from studio.accounts.audit import Topic, record
from studio.accounts.models import User
from studio.bots.models import Bot
from studio.exchange.document import AGENT_LISTS
from studio.exchange.report import ImportReport
from studio.exchange.source import FileError, Loss, Source
from studio.lib.endpoints import Endpoint
from studio.lib.fields import SavedEndpoint
from studio.lib.spec import Place, new_id
from studio.lib.text import count
from studio.suites.models import Suite


@dataclass
class SetUp:
    file: Source
    author: User | None
    report: ImportReport
    # Each agent that loses variables, with its place in the file and their names.
    shrunk_agents: list[tuple[Place, int, set[str]]] = field(default_factory=list)

    def run(self, into: str) -> Suite:
        document = self.file.document
        bot = self.endpoint(Bot, "bot", document.bot, ("bot",)) if document.bot else None
        for index, provider in enumerate(document.providers):
            self.endpoint(Provider, "provider", provider, ("providers", index))
        default = Provider.objects.filter(is_default=True).first()
        if document.providers and default and default.name != document.providers[0].name:
            self.skip(("providers", 0), f"The studio's default model stays {default.name}.")
        for name in AGENT_LISTS:
            for index, agent in enumerate(getattr(document, name)):
                self.agent(agent, (name, index))
        suite = self.chosen_suite(into, bot) if into else self.suite(bot)
        record(Topic.TESTS, "imported {} into {}", PurePath(self.file.name).name, suite, by=self.author)
        return suite

    def skip(self, place: Place, reason: str) -> None:
        self.report.skipped.append(Loss(*self.file.spot_of(place), reason)._asdict())

    def endpoint(self, model: type[SavedEndpoint], what: str, given: Endpoint, place: Place) -> Any:
        spec, secrets = given.without_secrets()
        saved = model._default_manager.filter(name=spec.name).first()
        if saved:
            if saved.settings != spec.as_data():
                self.skip(place, f"The {what} {spec.name} exists with other settings, and is left as it is.")
        elif self.author and not self.author.is_admin:
            self.skip(place, f"Only an admin can add the {what} {spec.name}.")
        else:
            saved = model()
            saved.store(spec.as_data(), secrets)
            self.report.add(what, spec.name)
            record(Topic.SET_UP, "added the {} {} by an import", what, saved, by=self.author)
            if spec.names_secrets:
                self.skip(place, f"Import reads no environment variable. Enter the secrets of {spec.name} on its page.")
        return saved

    def agent(self, spec: AgentSpec, place: Place) -> None:
        if spec.provider and not Provider.objects.filter(name=spec.provider).exists():
            raise self.file.error([((*place, "provider"), f"An admin must add the provider {spec.provider} first.")])
        agent = Agent.objects.filter(kind=spec.key, name=spec.name).first() or Agent(kind=spec.key)
        if agent.current is None:
            self.report.add(spec.label, spec.name)
        elif not self.report.differs(spec.label, spec.name, agent.spec.as_data(), spec.as_data()):
            return
        else:
            self.report.changes[-1].reach = f"It is used by {count(Usage(agent).tests, 'test')}."
            if dropped := set(agent.spec.variables).difference(spec.variables):
                self.shrunk_agents.append((place, agent.pk, dropped))
        agent.publish(spec, self.author, note="Imported from a suite file")

    def keep_needed_variables(self) -> None:
        for place, pk, dropped in self.shrunk_agents:
            if losses := losses_from(Agent.objects.get(pk=pk), dropped):
                raise self.file.error([((*place, "variables"), str(loss)) for loss in losses])

    def suite(self, bot: Bot | None) -> Suite:
        document = self.file.document
        suite = Suite.objects.filter(uid=document.id or "").first() or Suite.objects.filter(name=document.suite).first()
        if suite is None:
            # A deleted suite gives up its id, and can still be restored under a new one.
            Suite.everything.filter(uid=document.id or "").update(uid=new_id())
            suite = Suite(uid=document.id or new_id())
            self.report.add("suite", document.suite)
        else:
            self.report.differs("suite", suite.name, {"suite": suite.name}, {"suite": document.suite})
        suite.name, suite.bot = document.suite, suite.bot or bot
        suite.save()
        return suite

    def chosen_suite(self, name: str, bot: Bot | None) -> Suite:
        suite = Suite.objects.filter(uid=name).first() or Suite.objects.filter(name=name).first()
        if suite is None:
            if len(name) > 200 or not name.strip() or len(name.splitlines()) > 1:
                raise FileError("A suite's name is one line of up to 200 characters.")
            suite = Suite(name=name)
            self.report.add("suite", name)
        suite.bot = suite.bot or bot
        suite.save()
        return suite

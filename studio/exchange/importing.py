"""Brings suites into the studio, all or nothing. A preview is the same work, rolled back."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any

from django.db import transaction

from agents.editing.usage import Usage, losses_from
from agents.models import Agent, Provider, published_agents
from agents.spec import AgentSpec
from studio.accounts.audit import Topic, record
from studio.accounts.models import User
from studio.bots.models import Bot
from studio.exchange.document import AGENT_LISTS
from studio.exchange.matching import Match, Matcher
from studio.exchange.report import ImportReport, Progress, unwatched
from studio.exchange.saving import save_cases
from studio.exchange.source import FileError, Loss, Source, Spot
from studio.lib.endpoints import Endpoint
from studio.lib.fields import SavedEndpoint
from studio.lib.ordering import put_in_order
from studio.lib.spec import Place, new_id
from studio.lib.text import count
from studio.suites.models import Case, Suite

_SAMPLES = 5
_TURNS_AT_ONCE = 1000


def import_files(
    files: Sequence[Source],
    *,
    into: str = "",
    author: User | None = None,
    dry_run: bool = False,
    approval: str | bool = False,
    progress: Progress = unwatched,
) -> ImportReport:
    """Saves only if nothing existing changes, or `approval` is True or the report's own. Raises FileError."""
    report = ImportReport()
    report.skipped = [loss._asdict() for file in files for loss in file.losses]
    report.notes = [note for file in files for note in file.notes]
    if not (files := [file for file in files if file.document.tests or not file.is_partial]):
        causes = [f"{Spot(entry['file'], entry['line'])}: {entry['reason']}" for entry in report.skipped[:20]]
        raise FileError("\n".join(["There is no test to import.", *causes]))
    for test in (test for file in files for test in file.document.tests):
        report.tests += 1
        report.samples += [test] if report.tests <= _SAMPLES else []
        report.turns += len(test.turns)
        report.conditions += sum(len(turn.conditions) for turn in test.turns)
    progress("Checking", 0, 0)
    _verify(files)
    progress("Comparing", 0, 0)
    with transaction.atomic():
        imports = [_Import(file, author, report) for file in files]
        by_suite = defaultdict(list)
        for each in imports:
            by_suite[each.run(into)].append(each.file)
        report.suites = list(by_suite)
        matchers = [Matcher(suite, sources, report) for suite, sources in by_suite.items()]
        matches = {matcher: list(matcher.matches()) for matcher in matchers}
        report.saved = not dry_run and (not report.changes or approval in (True, report.approval))
        if report.saved or any(each.changed_agents for each in imports):
            _save(matches, progress)
        # Last, since the same files may also take the overrides out of the tests.
        for each in imports:
            each.keep_needed_variables()
        transaction.set_rollback(not report.saved)
    return report


def _verify(files: Sequence[Source]) -> None:
    agents = {name: agent.spec for name, agent in published_agents().items()}
    providers = set(Provider.objects.values_list("name", flat=True))
    for file in files:
        agents |= file.document.agents
        file.verify(saving=True, agents=agents, providers=providers)
        providers |= {provider.name for provider in file.document.providers}


def _save(matches: Mapping[Matcher, list[Match]], progress: Progress) -> None:
    pairs = [(case, test) for found in matches.values() for case, test in found if test]
    agents, total = published_agents(), sum(len(test.turns) for _, test in pairs)
    start = done = reported = 0
    for end, (_, test) in enumerate(pairs, 1):
        done += len(test.turns)
        if done - reported >= _TURNS_AT_ONCE or end == len(pairs):
            progress("Saving", reported, total)
            save_cases(pairs[start:end], agents)
            start, reported = end, done
    for matcher, found in matches.items():
        Case.everything.bulk_update(matcher.reimported, ["imprint"], batch_size=200)
        if matcher.stored.keys() <= {case.pk for case, _ in found}:
            put_in_order([case for case, _ in found])


@dataclass
class _Import:
    file: Source
    author: User | None
    report: ImportReport
    # Each agent that was changed, with its place in the file and the variables that it had.
    changed_agents: list[tuple[Place, int, list[str]]] = field(default_factory=list)

    def run(self, into: str) -> Suite:
        """All but the tests."""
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
            self.changed_agents.append((place, agent.pk, list(agent.spec.variables)))
        agent.publish(spec, self.author, note="Imported from a suite file")

    def keep_needed_variables(self) -> None:
        for place, pk, before in self.changed_agents:
            agent = Agent.objects.get(pk=pk)
            if losses := losses_from(agent, set(before).difference(agent.spec.variables)):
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

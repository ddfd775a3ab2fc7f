"""Brings suite files into the studio, all or nothing. A preview is the same work, rolled back."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import PurePath
from typing import Any

from django.db import transaction

from agents.editing.usage import Usage, losses_from
from agents.models import Agent, Provider, published_agents
from agents.spec import AgentSpec
from studio.accounts.audit import Topic, record
from studio.accounts.models import User
from studio.bots.models import Bot
from studio.exchange.document import AGENT_LISTS, CaseDocument
from studio.exchange.loading import case_data
from studio.exchange.saving import save_cases
from studio.exchange.source import Loss, Source
from studio.exchange.yaml_text import write_yaml
from studio.lib.conversation import fingerprint
from studio.lib.endpoints import Endpoint
from studio.lib.fields import SavedEndpoint
from studio.lib.ordering import put_in_order
from studio.lib.spec import Place, new_id
from studio.lib.text import count
from studio.suites.models import Case, Suite, next_position
from studio.suites.rows import cells_of


@dataclass
class Change:
    what: str
    name: str
    before: str
    after: str
    # Whom else it affects.
    reach: str = ""


@dataclass
class ImportReport:
    tests: int = 0
    turns: int = 0
    conditions: int = 0
    # Each has "what" and "name".
    added: list[dict[str, str]] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    skipped: list[dict[str, Any]] = field(default_factory=list)
    suites: list[Suite] = field(default_factory=list)
    saved: bool = False

    @property
    def approval(self) -> str:
        """Stands for exactly these changes, so that a confirmation cannot cover one that was not shown."""
        return fingerprint([asdict(change) for change in self.changes])

    def as_data(self) -> dict[str, Any]:
        counts = {name: getattr(self, name) for name in ("tests", "turns", "conditions", "skipped", "added", "saved")}
        return counts | {"changed": [{"what": change.what, "name": change.name} for change in self.changes]}


def import_files(
    files: Sequence[Source], *, author: User | None = None, dry_run: bool = False, approval: str | bool = False
) -> ImportReport:
    """Saves only if nothing existing changes, or `approval` is True or the report's own. Raises FileError."""
    agents = {name: agent.spec for name, agent in published_agents().items()}
    providers = set(Provider.objects.values_list("name", flat=True))
    for file in files:
        agents |= file.document.agents
        file.verify(saving=True, agents=agents, providers=providers)
        providers |= {provider.name for provider in file.document.providers}
    report = ImportReport()
    with transaction.atomic():
        imports = [_Import(file, author, report) for file in files]
        for each in imports:
            each.run()
        # Last, since the same files may also take the overrides out of the tests.
        for each in imports:
            each.keep_needed_variables()
        report.saved = not dry_run and (not report.changes or approval in (True, report.approval))
        transaction.set_rollback(not report.saved)
    return report


def _without_ids(test: CaseDocument) -> dict[str, Any]:
    data = test.as_data()
    for turn in data.get("turns", []):
        for item in (turn, *turn.get("conditions", [])):
            item.pop("id", None)
    data.pop("id", None)
    return data | ({"rows": [cells_of(row) for row in test.rows]} if test.rows else {})


@dataclass
class _Import:
    file: Source
    author: User | None
    report: ImportReport
    # Each agent that was changed, with its place in the file and the variables that it had.
    changed_agents: list[tuple[Place, int, list[str]]] = field(default_factory=list)

    def run(self) -> None:
        document = self.file.document
        self.report.skipped += [loss._asdict() for loss in self.file.losses]
        bot = self.endpoint(Bot, "bot", document.bot, ("bot",)) if document.bot else None
        for index, provider in enumerate(document.providers):
            self.endpoint(Provider, "provider", provider, ("providers", index))
        default = Provider.objects.filter(is_default=True).first()
        if document.providers and default and default.name != document.providers[0].name:
            self.skip(("providers", 0), f"The studio's default model stays {default.name}.")
        for name in AGENT_LISTS:
            for index, agent in enumerate(getattr(document, name)):
                self.agent(agent, (name, index))
        self.tests(suite := self.suite(bot))
        record(Topic.TESTS, "imported {} into {}", PurePath(self.file.name).name, suite, by=self.author)

    def skip(self, place: Place, reason: str) -> None:
        self.report.skipped.append(Loss(*self.file.spot_of(place), reason)._asdict())

    def add(self, what: str, name: str) -> None:
        self.report.added.append({"what": what, "name": name})

    def differs(self, what: str, name: str, before: Any, after: Any) -> bool:
        if fingerprint(before) == fingerprint(after):
            return False
        self.report.changes.append(Change(what, name, write_yaml(before), write_yaml(after)))
        return True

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
            self.add(what, spec.name)
            record(Topic.SET_UP, "added the {} {} by an import", what, saved, by=self.author)
            if spec.names_secrets:
                self.skip(place, f"Import reads no environment variable. Enter the secrets of {spec.name} on its page.")
        return saved

    def agent(self, spec: AgentSpec, place: Place) -> None:
        if spec.provider and not Provider.objects.filter(name=spec.provider).exists():
            raise self.file.error([((*place, "provider"), f"An admin must add the provider {spec.provider} first.")])
        agent = Agent.objects.filter(kind=spec.key, name=spec.name).first() or Agent(kind=spec.key)
        if agent.current is None:
            self.add(spec.label, spec.name)
        elif not self.differs(spec.label, spec.name, agent.spec.as_data(), spec.as_data()):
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
            self.add("suite", document.suite)
        else:
            self.differs("suite", suite.name, {"suite": suite.name}, {"suite": document.suite})
        suite.name, suite.bot = document.suite, suite.bot or bot
        suite.save()
        self.report.suites.append(suite)
        return suite

    def tests(self, suite: Suite) -> None:
        tests = self.file.document.tests
        stored = case_data(suite.cases.all())
        by_id = {case.uid: case for case in Case.everything.filter(suite=suite)}
        claimed = {test.id for test in tests}
        by_name = defaultdict(list)
        for case in by_id.values():
            if case.pk in stored and case.uid not in claimed:
                by_name[case.name].append(case)
        position = next_position(suite.cases)
        cases, to_save = [], []
        for test in tests:
            found = by_id.get(test.id) if test.id else by_name[test.name].pop(0) if by_name[test.name] else None
            case = found or Case(suite=suite, uid=test.id or new_id())
            cases.append(case)
            if case.pk not in stored:
                case.position, position = position, position + 1
                self.add("test", test.name)
                to_save.append((case, test))
            elif self.differs("test", case.name, _without_ids(CaseDocument(**stored[case.pk])), _without_ids(test)):
                to_save.append((case, test))
            self.report.tests += 1
            self.report.turns += len(test.turns)
            self.report.conditions += sum(len(turn.conditions) for turn in test.turns)
        save_cases(to_save, published_agents())
        if stored.keys() <= {case.pk for case in cases}:
            put_in_order(cases)

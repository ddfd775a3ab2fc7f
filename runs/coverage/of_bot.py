"""What a bot declares or has been seen to use, beside what conditions check."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from django.db.models import Q, QuerySet

from conditions.subjects import TOPICS, Subject
from runs.coverage.footprints import checked_in
from runs.models import Inventory
from studio.bots.models import Bot
from studio.lib.placeholders import names_in
from studio.suites.models import Suite


@dataclass
class Entry:
    name: str
    is_declared: bool = False
    sighting: int | None = None
    # A test that checks it, and one that checks only that it is absent.
    checked_in: int | None = None
    absent_in: int | None = None


@dataclass
class Section:
    topic: str
    title: str
    # Those that no condition checks come first.
    entries: list[Entry]
    # Checked, but neither declared nor ever seen.
    strangers: list[Entry] = field(default_factory=list)

    @property
    def checked(self) -> int:
        return sum(bool(entry.checked_in) for entry in self.entries)


def suites_of(bot: Bot) -> QuerySet[Suite]:
    return Suite.objects.filter(Q(bot=bot) | Q(pk__in=bot.runs.values("suite")))


def _known(bot: Bot, inventory: Inventory) -> dict[str, dict[str, Entry]]:
    known: dict[str, dict[str, Entry]] = {topic: {} for topic in TOPICS}

    def entry(topic: str, name: str) -> Entry:
        return known[topic].setdefault(name, Entry(name))

    for declared in (bot.spec.declared_names, inventory.fetched, inventory.entered):
        for topic, names in declared.items():
            for name in names:
                entry(topic, name).is_declared = True
    seen = bot.sightings.filter(topic__in=TOPICS).values_list("pk", "topic", "name", "turn", "case")
    for pk, topic, name, *places in seen:
        entry(topic, name).sighting = pk if any(places) else None
    return known


def _meant(subject: Subject, known: Mapping[str, Mapping[str, Entry]]) -> Iterator[Entry]:
    topic, name = subject.topic, subject.name
    if topic == "slots" and name not in known[topic]:
        name = name.partition(".")[0]
    topics = [topic] if topic in TOPICS else ["flows", "intents"]
    # Some bots report a flow as a tool call too, and a check on either is a check on both.
    if name in known["flows"] and name in known["tools"] and {"flows", "tools"} & set(topics):
        topics += ["flows", "tools"]
    return (known[topic][name] for topic in topics if name in known[topic])


def sections(bot: Bot, inventory: Inventory, suites: list[Suite]) -> list[Section]:
    known = _known(bot, inventory)
    strangers: defaultdict[str, dict[str, Entry]] = defaultdict(dict)
    for subject, case in checked_in([suite.pk for suite in suites]).items():
        entries = list(_meant(subject, known))
        if not entries and not any(names_in(subject.name)):
            entries = [strangers[subject.topic].setdefault(subject.name, Entry(subject.name))]
        for entry in entries:
            if subject.is_absence:
                entry.absent_in = case
            else:
                entry.checked_in = case
    known["tools"] = {name: entry for name, entry in known["tools"].items() if name not in known["flows"]}
    return [
        Section(
            topic,
            title,
            sorted(known[topic].values(), key=lambda e: (bool(e.checked_in), not e.sighting, e.name.casefold())),
            sorted(strangers[topic].values(), key=lambda entry: entry.name.casefold()),
        )
        for topic, title in TOPICS.items()
    ]

"""Labels say what a run tested, such as a commit or a build."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Annotated

from django.db.models import QuerySet, Value
from django.db.models.functions import StrIndex
from django.db.models.lookups import GreaterThan
from pydantic import Field, TypeAdapter, ValidationError

from runs.models import Run
from studio.lib.endpoints import split_credentials
from studio.lib.masking import Masker
from studio.lib.searching import holding
from studio.lib.spec import Id, Name, problems

_ADDRESS = re.compile(r"\w+://\S+")
MOST_LABELS = 20
Labels = Annotated[dict[Id, Name], Field(max_length=MOST_LABELS)]


def read_labels(pairs: Iterable[str]) -> dict[str, str]:
    """From NAME=VALUE. Raises ValueError."""
    labels: dict[str, str] = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals:
            raise ValueError(f"The label “{pair}” must be written as NAME=VALUE, such as commit=abc123.")
        if labels.setdefault(name, value) != value:
            raise ValueError(f"The label {name} is given twice.")
    if len(labels) > MOST_LABELS:
        raise ValueError(f"A run takes at most {MOST_LABELS} labels.")
    try:
        return labels and TypeAdapter(Labels).validate_python(labels)
    except ValidationError as error:
        (label, *is_key), cause = problems(error)[0]
        raise ValueError(
            f"The {'name' if is_key else 'value'} of the label “{label}” cannot be used. {cause}"
        ) from None


def masked(labels: dict[str, str], masker: Masker) -> dict[str, str]:
    """A pipeline may label a run with an address that holds a password, or with one of the run's own secrets."""
    for address in _ADDRESS.findall(" ".join(labels.values())):
        with suppress(ValueError):
            masker.add(*split_credentials(address)[1].values())
    return {name: masker.text(value) for name, value in labels.items()}


def mentioning(runs: QuerySet[Run], words: str) -> QuerySet[Run]:
    """Runs with each of the words somewhere in their labels, so that the start of a commit's hash is enough."""
    return runs.filter(*(holding("label_lines", word) for word in words.split()[:10]))


def labelled(runs: QuerySet[Run], labels: dict[str, str]) -> QuerySet[Run]:
    """Runs with exactly these values."""
    for name, value in labels.items():
        # Not `contains`, which ignores case on SQLite.
        runs = runs.filter(GreaterThan(StrIndex("label_lines", Value(f"\n{name}={value}\n")), 0))
    return runs

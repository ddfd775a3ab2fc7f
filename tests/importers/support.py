"""Imports files that a test writes, and grades what comes of them."""

import pytest

from studio.exchange.bundle import Bundle
from studio.exchange.importers import read_bundle
from studio.exchange.source import FileError
from studio.lib.conversation import roll_up
from tests.support.checks import verdict_on


def read(files):
    """The one suite in a folder of these files."""
    (source,) = read_bundle(Bundle.of_bytes((f"tests/{name}", text.encode()) for name, text in files.items()))
    assert source.document
    return source


def refusal(files):
    with pytest.raises(FileError) as raised:
        read(files)
    return str(raised.value)


def losses(source):
    return [(loss.line, loss.reason) for loss in source.losses]


def assert_lost(source, *expected):
    """Exactly these losses, each as its line and some of its words."""
    found = sorted(losses(source))
    assert [line for line, _ in found] == [line for line, _ in expected], found
    assert all(words in reason for (_, reason), (_, words) in zip(found, expected, strict=True)), found


def outcome(turn, reply):
    return roll_up(verdict_on(condition, reply).outcome for condition in turn.conditions)

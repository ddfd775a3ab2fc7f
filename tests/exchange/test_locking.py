"""An import is worked out before it takes the write lock, so the studio may change meanwhile."""

import pytest
from django.db import connection

from conditions.models import Condition
from studio.exchange import importing
from studio.exchange.bundle import Bundle
from studio.exchange.intake import import_bundle
from studio.exchange.matching import Matcher
from studio.suites.models import Case, Suite, Turn

pytestmark = pytest.mark.django_db(transaction=True)


def bring(expected, **options):
    return import_bundle(Bundle.of_bytes([("a.csv", f"Test,User,Contains\nA,Hi,{expected}\n".encode())]), **options)


def expected():
    return [condition.spec.contains for condition in Condition.objects.all()]


@pytest.fixture
def meanwhile(monkeypatch):
    """Does something, once, between an import's plan and its writing."""

    def arrange(action):
        carry_out = importing._Plan.carry_out

        def late(plan, progress):
            monkeypatch.undo()
            action()
            return carry_out(plan, progress)

        monkeypatch.setattr(importing._Plan, "carry_out", late)

    return arrange


@pytest.mark.parametrize("dry_run", [True, False])
def test_tests_are_compared_outside_any_transaction(monkeypatch, dry_run):
    bring("one")
    locked, matches = [], Matcher.matches
    monkeypatch.setattr(Matcher, "matches", lambda self: locked.append(connection.in_atomic_block) or matches(self))
    assert bring("two", approval=True, dry_run=dry_run).saved != dry_run
    assert locked == [False]


def add_own():
    Condition.objects.create(turn=Turn.objects.get(), position=1, kind="contains", settings={"contains": "own"})


def test_an_edit_made_meanwhile_is_kept(meanwhile):
    bring("one")
    meanwhile(add_own)
    assert bring("two", approval=True).saved
    assert expected() == ["two", "own"]


def test_a_confirmation_does_not_cover_an_edit_made_meanwhile(meanwhile):
    bring("one")
    approval = bring("two").approval
    meanwhile(add_own)
    assert not bring("two", approval=approval).saved
    assert expected() == ["one", "own"]


def test_the_same_file_imported_meanwhile_makes_no_duplicate(meanwhile):
    meanwhile(lambda: bring("one"))
    assert bring("one").new_tests == 0
    assert (Suite.objects.count(), Case.objects.count()) == (1, 1)


def test_a_suite_made_meanwhile_gets_none_of_the_tests(meanwhile):
    meanwhile(lambda: Suite.objects.create(name="Other"))
    assert bring("one").suites == [Case.objects.get().suite] == [Suite.objects.get(name="a")]

import pytest
from django.db import connection

from tests.support.suites import bot_data, case, suite, turn

ANYTHING = {"contains": "never said", "negate": True}


@pytest.fixture
def talk(run):
    """Runs `tests` like conversations with a loopback bot, under a condition that any reply would pass."""

    def converse(server, *messages, tests=1, slots=None, **settings):
        turns = [turn(message, ANYTHING) for message in messages or ["Hello"]]
        cases = [case(f"Test {number}", *turns, slots=slots or {}) for number in range(tests)]
        finished = run(suite(bot_data(server, **settings), *cases))
        if finished.report:
            finished.turns = finished.tests[0]["turns"]
            finished.said = [[" | ".join(step["replies"]) for step in test["turns"]] for test in finished.tests]
            finished.fault = next((step["message"] for step in finished.turns if step["outcome"] == "error"), "")
        return finished

    return converse


@pytest.fixture
def stored(database):
    """Everything in the database, as text."""

    def dump():
        with connection.cursor() as cursor:
            tables = connection.introspection.table_names()
            return repr([cursor.execute(f'SELECT * FROM "{table}"').fetchall() for table in tables])

    return dump

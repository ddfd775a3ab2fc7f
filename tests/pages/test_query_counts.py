"""Every route that reads, and the everyday edits, on the benchmark's own studio in miniature."""

import json
import os

import pytest

from benchmarks.pages.studios import inside

MOST_QUERIES = {"idle poll": 8, "read": 32, "edit": 50}


@pytest.mark.timeout(600)
def test_every_page_answers_within_a_fixed_number_of_queries(home):
    """The lists are full pages and the tests have up to 100 turns, so a query for each row would break the bound."""
    environment = os.environ | {"TURNPROOF_HOME": str(home.data), "DATABASE_URL": ""}
    inside(environment, "generate", "120")
    figures = json.loads(inside(environment, "count"))["figures"]
    assert len(figures) > 140 and [found["fault"] for found in figures.values() if "fault" in found] == []

    def kind(name):
        return "idle poll" if "idle" in name else "edit" if " a " in name else "read"

    assert {
        name: found["queries"] for name, found in figures.items() if found["queries"] > MOST_QUERIES[kind(name)]
    } == {}

import pytest

from tests.agents.conftest import LIMITS


def test_text_that_spells_a_value_of_the_variables_type_is_that_value(run, document):
    typed = {"word": "7", "most": "4", "strict": "false", "wanted": '["a"]'}
    [condition] = run(document({"script": "Limits", "variables": typed})).conditions
    assert condition["message"] == repr(
        LIMITS["variables"] | {"word": "7", "most": 4, "strict": False, "wanted": ["a"]}
    )


@pytest.mark.parametrize(
    ("variables", "fault"),
    [({"strict": "no"}, "“strict” takes true or false"), ({"wanted": "baggage"}, "“wanted” takes a list")],
)
def test_other_text_for_a_yes_or_no_or_a_list_is_refused(run, document, bot, variables, fault):
    finished = run(document({"script": "Limits", "variables": variables}))
    assert (finished.code, fault in finished.output, bot.received) == (2, True, [])


def test_an_override_that_no_longer_fits_its_variable_is_an_error(saved, edit, run):
    saved({"script": "Limits", "variables": {"word": "no"}})
    edit("Limits").publish(variables=LIMITS["variables"] | {"word": True})
    [condition] = run(saved="Suite").conditions
    assert (condition["outcome"], "takes true or false" in condition["message"]) == ("error", True)

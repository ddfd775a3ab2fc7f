import json
import re

import pytest
import yaml

from studio.exchange.loading import export_suite
from tests.rows.conftest import CITIES, trips
from tests.support.model import model_handler, provider_data
from tests.support.suites import case, suite, turn


def test_each_row_is_a_result_with_its_values_in_a_session_of_its_own(run, bot):
    bot.mishears = {"Lima"}
    finished = run(trips(bot))
    assert [(test["name"], test["row"], test["outcome"]) for test in finished.tests] == [
        ("Trip [1]", {"city": "Oslo"}, "passed"),
        ("Trip [2]", {"city": "Lima"}, "failed"),
        ("Trip [3]", {"city": "Pune"}, "passed"),
    ]
    assert (finished.code, len(finished.junit.findall(".//testcase"))) == (1, 3)
    assert 'FAILED Trip [2]\n       city: "Lima"' in finished.output
    assert len({received.json["session"] for received in bot.received}) == 3


def test_cells_reach_the_bot_as_typed(run, bot):
    finished = run(f"""
        suite: S
        bot: {{name: B, kind: http, url: "{bot.url}"}}
        tests:
          - name: T
            slots: {{bags: "{{{{ n }}}}"}}
            rows: [{{a: 1.50, b: 007, c: no, d: "{{{{ a }}}}", n: 2}}]
            turns:
              - user: "{{{{a}}}} {{{{b}}}} {{{{c}}}} {{{{d}}}} {{{{ other }}}} {{% off"
                conditions: [contains: "{{{{ d }}}}"]
    """)
    assert finished.code == 0
    assert bot.received[0].json["message"] == "1.50 007 no {{ a }} {{ other }} {% off"
    assert bot.received[0].json["slots"] == {"bags": 2}


@pytest.mark.parametrize(
    ("condition", "settings", "cause"),
    [
        ({"contains": "{{ brnad }}"}, {"variables": {"brand": "A"}}, "{{ brnad }} is not a variable of this test"),
        ({"contains": "{{ a }}"}, {"rows": [{"a": "x"}, {"a": ""}]}, "row 2: It cannot be empty"),
        ({"contains": "{{ a }}"}, {"rows": [{"a": "x"}, {"b": "y"}]}, "Row 2 has no value for {{ a }}"),
        ({"regex": "[{{ a }}-b]"}, {"rows": [{"a": "a"}, {"a": "z"}]}, "row 2: The pattern is not a valid"),
        ({"max_seconds": "{{ a }}"}, {}, "{{ a }} is not a variable of this test"),
        ({"contains": "x"}, {"rows": []}, "It cannot be empty"),
        ({"contains": "x"}, {"rows": [{"id": 1}, {"id": "1"}]}, "row 2): The id “1” is used twice"),
        ({"contains": "x"}, {"rows": [{"2nd": 1}]}, "“2nd” cannot be a name"),
        ({"contains": "x"}, {"rows": [{}] * 10_001}, "the limit for one test is 10,000"),
        ({"contains": "{{ a }}" * 5000}, {"variables": {"a": "x" * 5000}}, "the limit is 20,000,000"),
    ],
)
def test_a_file_with_a_fault_in_its_values_is_refused_before_the_bot_is_called(run, bot, condition, settings, cause):
    finished = run(suite(bot, case("T", turn("Hi", condition), **settings)))
    assert (finished.code, bot.received) == (2, [])
    assert cause in finished.output


def test_braces_are_plain_text_in_a_test_with_no_variables(run, bot):
    assert run(suite(bot, case("T", turn("{{ a }}", {"contains": "{{ a }}"})))).code == 0


def test_export_writes_ids_which_survive_an_import_without_them(load, bot):
    def exported(*cities):
        text = export_suite(load(trips(bot, [{"city": city} for city in cities])))
        assert export_suite(load(text)) == text
        return {row["city"]: row["id"] for row in yaml.safe_load(text)["tests"][0]["rows"]}

    first = exported("Oslo", "Lima")
    assert exported("Lima", "Oslo") == first
    assert exported("Lima", "Olso")["Olso"] == first["Oslo"]


def test_a_column_called_id_is_data_and_survives_export(load, run, bot):
    rows = [{"id": "A 17"}, {"id": "A 17"}]
    text = export_suite(load(suite(bot, case("T", turn("Order {{ id }}", {"contains": "{{ id }}"}), rows=rows))))
    assert export_suite(load(text)) == text
    for finished in (run(text), run(saved="Suite")):
        assert [(test["row"], test["turns"][0]["user"]) for test in finished.tests] == [(rows[0], "Order A 17")] * 2
        assert len({test["row_id"] for test in finished.tests}) == 2


def test_a_secret_in_a_row_is_sent_but_not_stored(run, bot, monkeypatch):
    monkeypatch.setenv("KEY", "hunter2hunter2")
    document = trips(bot, [{"city": "hunter2hunter2"}])
    document["bot"]["headers_env"] = {"X-Key": "KEY"}
    finished = run(document)
    assert finished.code == 0
    assert "hunter2" not in str(finished.report)


def test_a_simulated_turns_goal_and_facts_take_each_rows_values(run, bot, serve):
    def speak(prompt, body):
        city = re.search(r"Reach (\w+)\. ", prompt)[1]
        assert f"Home: {city}" in prompt
        return json.dumps({"message": f"To {city}", "done": "You said" in prompt})

    said = {"simulate": "U", "goal": "Reach {{ city }}. Soon.", "facts": {"Home": "{{ city }}"}}
    test = case("T", said | {"conditions": [{"slot": "word", "value": "{{ city }}"}]}, rows=CITIES)
    more = {
        "providers": [provider_data(serve(model_handler(speak)))],
        "simulators": [{"name": "U", "persona": "Brief."}],
    }
    assert run(suite(bot, test, **more)).outcomes == ["passed"] * 3

import pytest

from agents.sandbox import templates
from agents.sandbox.worker import Worker
from studio.lib.loop import wait_for
from tests.sandbox.support import error_of, together


@pytest.mark.parametrize(
    ("template", "variables", "text"),
    [
        ("A {{ tone }} tone?\n", {"tone": "<calm> & 'warm'"}, "A <calm> & 'warm' tone?\n"),
        ("{{ a }}", {"a": "{{ 2 + 3 }} {#12 and {% off"}, "{{ 2 + 3 }} {#12 and {% off"),
        ("\x00{{ a }}\ud800", {"a": "\udfff\x00😀"}, "\x00\udfff\x00😀\ud800"),
        ("{% for n in range(2) %}{{ n }}{% endfor %} {{ a | join(', ') | upper }}", {"a": ["x", "y"]}, "01 X, Y"),
        ("{{ a | tojson }} {{ b | default('none') }}", {"a": {"é": "<"}}, '{"é": "<"} none'),
        ("{{ a | wordwrap(3) }} {{ [1] | pprint }} {{ 'é\\n' }}", {"a": "one two"}, "one\ntwo [1] é\n"),
        ("{{ range }}", {"range": "1 to 5"}, "1 to 5"),
    ],
    ids=range(7),
)
def test_instructions_are_filled_in(sandbox, template, variables, text):
    assert wait_for(sandbox.render(template, variables)) == text


@pytest.mark.parametrize("use", ["{{ brnad }}", "{{ [brnad] }}", "{{ brnad | tojson }}", "{% if brnad %}{% endif %}"])
def test_an_unknown_variable_is_an_error_that_names_it(sandbox, use):
    error = error_of(sandbox.render(f"{{{{ brand }}}}\n{use}", {"brand": "Acme"}))
    assert "“brnad” does not exist" in str(error)
    assert error.line == 2


def test_variables_are_listed_in_order_of_use(sandbox):
    template = (
        "{{ z.a if y else a }}{% set own = 1 %}{% for n in range(b) %}{{ n }}{{ own }}{{ z }}{% endfor %}{{ dict }}"
    )
    assert wait_for(sandbox.template_variables(template)) == ["z", "y", "a", "b", "dict"]


@pytest.mark.parametrize("fault", ["{{ a ", "{% if %}", "{{ a | nonesuch }}", "{{ a | random }}"])
def test_bad_syntax_has_a_line(sandbox, fault):
    error = error_of(sandbox.template_variables(f"One\nTwo\n{fault}"))
    assert "not valid Jinja2" in str(error)
    assert error.line == 3


@pytest.mark.parametrize(
    ("template", "cause"),
    [
        ("{{ 'a' * 10**9 }}", "memory limit"),
        ("{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}", "time limit"),
        ("{{ 9 ** (9 ** 9) }}", "time limit"),
        ("{% for a in range(99999) %}many words{% endfor %}", "more than 200,000 characters"),
        ("{% macro again() %}{{ again() }}{% endmacro %}{{ again() }}", "nested too deeply"),
        ("{{ ''.__class__ }}", "not allowed"),
        ("{% include 'other.txt' %}", "cannot include"),
        ("{{ {}.items }}", "is a function"),
        ("{{ ['a'] | map('upper') }}", "join"),
    ],
)
def test_a_bad_template_is_one_error_and_the_next_works(sandbox, template, cause):
    assert cause in str(error_of(sandbox.render(template, {})))
    assert wait_for(sandbox.render("{{ a }}", {"a": template})) == template


def test_text_without_jinja_needs_no_helper(altered_sandbox):
    sandbox = altered_sandbox("sys.exit(1)")
    assert wait_for(sandbox.render('Is it {"a": 1}?', {})) == 'Is it {"a": 1}?'
    assert wait_for(sandbox.template_variables("Is it kind?")) == []


def test_each_distinct_render_is_done_once_while_it_is_remembered(altered_sandbox, monkeypatch):
    asked, ask = [], Worker.ask
    monkeypatch.setattr(Worker, "ask", lambda *arguments: asked.append(arguments[-1]) or ask(*arguments))
    monkeypatch.setattr(templates, "CACHED_RENDERS", 3)
    sandbox = altered_sandbox()
    assert together(sandbox.render("{{ a }}", {"a": a}) for a in [1, True, "1"] * 10) == ["1", "True", "1"] * 10
    assert len(asked) == 3
    for a in ["1", "new", 1]:
        wait_for(sandbox.render("{{ a }}", {"a": a}))
    assert asked[3:] == [{"a": "new"}, {"a": 1}]

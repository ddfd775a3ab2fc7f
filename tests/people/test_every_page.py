"""A studio with something of everything in it, read page by page."""

import io
import zipfile

import pytest
from django.urls import resolve

from agents.models import Agent
from runs.models import Run
from runs.reports import REPORTS
from studio.accounts.models import Role
from tests.people.conftest import edit
from tests.review.conftest import EMPATHY, JUDGED, address
from tests.support.crawling import crawl
from tests.support.model import model_handler, provider_data, verdict
from tests.support.roles import role_for
from tests.support.suites import case, echo, suite, turn

LEAVER = "The leaver"


@pytest.fixture
def busy(serve, load, sign_in, admin, work):
    """One person has published a judge, edited a test, started two runs, reviewed and overruled."""
    model = serve(model_handler(lambda prompt, _: verdict("said: rude" not in prompt, "So it reads.")))
    tests = [
        case("Kind", turn("Hello", JUDGED, {"script": "Short"}), tags=["smoke"]),
        case("Rude", turn("rude", JUDGED), turn("Bye", {"contains": "Bye"})),
        case("Cities", turn("{{ city }}", {"exact": "Oslo"}), rows=[{"city": "Oslo"}]),
    ]
    agents = {"judges": [EMPATHY], "scripts": [{"name": "Short", "code": "return True"}]}
    agents["simulators"] = [{"name": "Hurried", "persona": "Types in fragments."}]
    saved = load(suite(serve(echo), *tests, providers=[provider_data(model)], **agents))
    leaver = sign_in(Role.AUTHOR)
    edit(admin, leaver.user, name=LEAVER)
    leaver.user.refresh_from_db()
    for agent in Agent.objects.all():
        agent.publish(agent.spec, leaver.user)
    for tag in ("first", "second"):
        leaver.post(f"/suites/{saved.pk}/tests/tag/", {"case": saved.cases.first().pk, "tags": tag})
        leaver.post(f"/suites/{saved.pk}/run/")
        work()
    run = Run.objects.first()
    leaver.htmx(address("agree", run), {"reason": "It is calm."})
    leaver.htmx(address("overrule", run, test=2), {"reason": "It only echoed."})
    return leaver.user


def text_of(answer):
    if not answer.content.startswith(b"PK"):
        return answer.text
    with zipfile.ZipFile(io.BytesIO(answer.content)) as workbook:
        return "".join(workbook.read(name).decode() for name in workbook.namelist())


def broken(answers):
    return {url: answer.status_code for url, answer in answers.items() if answer.status_code >= 400}


def test_no_role_is_offered_a_control_that_it_cannot_use(busy, sign_in):
    wrong = []
    for role in (Role.VIEWER, Role.REVIEWER, Role.AUTHOR):
        answers, offered = crawl(sign_in(role), "/")
        assert len(answers) > 40
        assert broken(answers) == {}
        for (method, path), page in offered.items():
            takes_post = resolve(path).func.access.post is not None
            if role < role_for(method, path, takes_post=takes_post):
                wrong.append(f"{page} offers {role.label} {method} {path}")
    assert not wrong, "\n".join(wrong)


def assert_readable(run, admin, api):
    judge = Agent.objects.get(kind="judge").get_absolute_url()
    # The trail links to what was deleted, whose address then says so.
    answers, offered = crawl(admin, "/", leave_out="/audit/")
    assert {url: offered["GET", url.partition("?")[0]] for url in broken(answers)} == {}
    kind, rude, _ = (result.get_absolute_url() for result in run.results.all())
    expected = {
        "/runs/": [LEAVER, "Suite", "Bot"],
        kind: [LEAVER, "You said: Hello", "It is calm."],
        rude: [LEAVER, "You said: rude", "It only echoed."],
        f"{judge}history/": [LEAVER],
        f"{judge}agreement/": [LEAVER, "It only echoed."],
        "/audit/?topic=reviews": [LEAVER, "Rude"],
        **{f"/runs/{run.pk}/download/{report}/": [LEAVER, "Rude", "It only echoed."] for report in REPORTS},
    }
    for url, wanted in expected.items():
        text = text_of(admin.get(url))
        assert [words for words in wanted if words not in text] == [], url
    assert LEAVER in api.get("/api/v1/runs").text
    assert "It only echoed." in api.get(f"/api/v1/runs/{run.pk}/results").text


def test_the_past_stays_readable_once_its_person_tests_bot_and_suite_are_deleted(busy, admin, program):
    run, api = Run.objects.first(), program(Role.VIEWER)
    admin.post(f"/team/{busy.pk}/delete/")
    admin.post(f"/bots/{run.bot_id}/delete/")
    admin.post(f"/suites/{run.suite_id}/tests/delete/", {"case": run.suite.cases.get(name="Rude").pk})
    assert list(Run.objects.values_list("started_by", "bot").distinct().order_by()) == [(None, None)]
    assert LEAVER in admin.get(f"/tests/{run.suite.cases.exclude(name='Cities').get().pk}/history/").text
    assert_readable(run, admin, api)
    assert admin.post(f"/suites/{run.suite_id}/delete/").status_code == 302
    assert_readable(run, admin, api)

import pytest
from django.urls import reverse

from agents.models import Agent
from agents.variables import as_posted, rows_of
from tests.support.model import model_handler, provider_data, verdict
from tests.support.suites import case, suite, turn

EMPATHY = {"name": "Empathy", "variables": {"tone": "calm"}, "instructions": "Is the tone {{ tone }}?"}
LIMITS = {
    "name": "Limits",
    "variables": {"word": "a", "most": 3, "strict": True, "wanted": ["x", "y"], "shape": {"to": "LIS"}},
    "code": "return True, repr(variables)",
}


def criterion(prompt):
    return prompt.rpartition("Criterion:\n")[2]


@pytest.fixture
def model(serve):
    """Passes everything and gives the criterion as its reasoning, until a test sets another `answer`."""
    server = serve(model_handler(lambda prompt, body: server.answer(prompt, body)))
    server.answer = lambda prompt, body: verdict(True, criterion(prompt))
    return server


@pytest.fixture
def document(bot, model):
    """A suite with the two agents above, and one test for each condition given."""

    def make(*conditions, **more):
        tests = [case(f"Test {n}", turn("Hello", condition)) for n, condition in enumerate(conditions, 1)]
        parts = {"providers": [provider_data(model)], "judges": [EMPATHY], "scripts": [LIMITS]}
        return suite(bot, **(parts | more)) | {"tests": more.get("tests", tests)}

    return make


@pytest.fixture
def saved(load, document):
    return lambda *conditions, **more: load(document(*conditions, **more))


@pytest.fixture
def agent(database):
    return lambda name: Agent.objects.get(name=name)


class Editor:
    """One person's open page of an agent. It posts what the browser would."""

    def __init__(self, client, agent):
        self.client, self.agent = client, agent
        self.reload()

    def url(self, view, *more):
        return reverse(view, args=[self.agent.kind, self.agent.pk, *more])

    def reload(self):
        page = self.client.get(self.url("agent"))
        self.fields = dict(page.context["form"].data.lists())
        self.revision = page.context["draft"].revision
        return page

    def type(self, **fields):
        if "variables" in fields:
            fields |= as_posted(rows_of(fields.pop("variables")))
        self.fields |= fields
        answer = self.client.htmx(self.url("save-draft"), self.fields | {"revision": self.revision})
        if answer.status_code == 200:
            self.revision = answer.context["draft"].revision
        return answer

    def confirm(self, view, *more, **fields):
        answer = self.client.htmx(self.url(view, *more), {"revision": self.revision, **fields})
        if answer.status_code == 200:
            self.reload()
        return answer

    def publish(self, note="", **fields):
        self.type(**fields)
        return self.confirm("publish-agent", note=note)


@pytest.fixture
def edit(admin, agent):
    return lambda name, client=admin: Editor(client, agent(name))

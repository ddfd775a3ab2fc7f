import pytest

from agents.judging import judge
from agents.providers import PROVIDERS, Model, Question, patience
from studio.lib.conversation import Exchange, Reply
from studio.lib.http import Http
from studio.lib.limits import Limiter
from studio.lib.loop import wait_for
from studio.lib.masking import Masker
from tests.support.model import model_handler, provider_data


class Rig:
    """A model, and the stand-in server behind it."""

    def __init__(self, server, data, secrets):
        self.server = server
        self.http = Http()
        self.masker = Masker()
        spec = PROVIDERS[data["kind"]].model_validate(data)
        self.gate = Limiter().gate("model", spec.concurrency)
        self.model = Model(spec, secrets, http=self.http, gate=self.gate, masker=self.masker)

    @property
    def bodies(self):
        return [received.json for received in self.server.received]

    def ask(self, *, retry=True, prompt="Hello?", **more):
        return wait_for(self.model.ask(Question("Be brief.", prompt, **more), retry=retry))

    def judging(self, said="Your refund is on its way.", **more):
        conversation = [Exchange("Where is my refund?", Reply([said]))] if isinstance(said, str) else said
        return judge(self.model, "Does the bot confirm the refund?", conversation, masker=self.masker, **more)

    def judge(self, *said, **more):
        return wait_for(self.judging(*said, **more))


@pytest.fixture(params=list(PROVIDERS))
def kind(request):
    return request.param


@pytest.fixture
def rig(serve, kind):
    """Makes a Rig whose model answers with a text or by a function. "URL" in a `url` is the server's."""
    made = []

    def make(answer, *, secrets=None, url=None, **settings):
        server = serve(model_handler(answer if callable(answer) else lambda *_: answer))
        if url:
            settings["url"] = url.replace("URL", server.url).replace("PORT", str(server.port))
        made.append(Rig(server, provider_data(server, kind, **settings), secrets or {}))
        return made[-1]

    yield make
    for one in made:
        wait_for(one.model.close())
        wait_for(one.http.close())


@pytest.fixture
def hurried(monkeypatch):
    """The same number of tries, with waits 256 times shorter."""
    for name in ("FIRST_WAIT", "LONGEST_WAIT", "FAULT_BOUND", "RATE_LIMIT_BOUND"):
        monkeypatch.setattr(patience, name, getattr(patience, name) / 256)

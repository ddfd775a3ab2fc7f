import pytest

from agents.sandbox import Sandbox, helper
from studio.lib.loop import wait_for


@pytest.fixture(scope="session")
def sandbox():
    shared = Sandbox()
    yield shared
    wait_for(shared.close())


@pytest.fixture
def altered_sandbox(monkeypatch):
    """A new sandbox whose helpers first run the given code, which can take a wall down. Use one at a time."""
    made = []
    setup, start = helper.BOOT.split("; from ")

    def make(*alterations):
        code = "\n".join(alterations).replace("{", "{{").replace("}", "}}")
        monkeypatch.setattr(helper, "BOOT", f"{setup}\n{code}\nfrom {start}")
        made.append(Sandbox())
        return made[-1]

    yield make
    for sandbox in made:
        wait_for(sandbox.close())

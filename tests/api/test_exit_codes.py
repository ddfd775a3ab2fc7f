"""Exit code 1 says that the bot failed a test, so nothing else may give it."""

import pytest

from tests.api.conftest import mixed


@pytest.mark.parametrize(
    ("variable", "value", "cause"),
    [
        ("TURNPROOF_URL", "studio.example.com/x", "must be an address with no path"),
        ("TURNPROOF_HOME", "suite.json/data", "Name another in TURNPROOF_HOME"),
        ("TURNPROOF_WORKER_CAPACITY", "many", "must be a whole number"),
        ("PYTHONPATH", ".", "A library is broken."),
    ],
)
def test_a_command_that_breaks_exits_with_2(home, bot, variable, value, cause):
    home.write("raise RuntimeError('A library is broken.')", "pydantic.py")
    done = home.command("run", home.write(mixed(bot)), **{variable: value})
    assert (done.returncode, cause in done.stderr) == (2, True), done.stderr


def test_two_reports_cannot_share_a_path(command, write, bot, tmp_path):
    done = command("run", write(mixed(bot)), "--junit", tmp_path / "report", "--html", tmp_path / "report")
    assert (done.code, "same path" in done.output, bot.received) == (2, True, [])

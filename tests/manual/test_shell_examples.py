"""The manual's commands. Those that need another machine or program are read as far as they can be."""

import re
import shlex
import shutil
import subprocess
from importlib.util import find_spec

import pytest
import xlsxwriter
import yaml
from django.core.management import load_command_class

from studio.accounts.models import Role, User
from tests.manual.examples import blocks, every, one
from tests.support.processes import ROOT

IN_CI = one("README.md", "sh", "In CI")
REPORTS, ALLOWING, IMPORTING, MIGRATING, LOCKED_OUT = (
    one(page, "sh") for page in ("reports.md", "scripts.md", "import.md", "rasa-and-botium.md", "people.md")
)
BACKING_UP, MOVING = every("deployment.md", "sh", "Backup and restore")
DOCKER_SET_UP, DOCKER_BACKUP = every("deployment.md", "sh", "Docker")
PROXY = one("deployment.md", "nginx")
# These install, download or name other machines, so the last tests here only read them.
one("deployment.md", "sh", "Behind a TLS proxy")
one("deployment.md", "sh", "PostgreSQL, Redis and workers")
one("README.md", "sh", "Turnproof")
one("ci.md", "sh", "Installing")
one("connectors.md", "sh", "What has been run")
one("review.md", "sh", "Measured with a real model")


def commands_in(example):
    lines = re.findall(r"(?:^|=\S+ |web |&& )turnproof ([^'\n]+)", example, re.MULTILINE)
    return [shlex.split(line, comments=True) for line in lines]


@pytest.fixture
def typed(command, tmp_path, monkeypatch):
    """Runs an example's `turnproof` commands in a folder with the README's suite, and gives their output."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "suite.yaml").write_text(one("README.md", "yaml"))

    def run(example):
        done = [command(*words) for words in commands_in(example)]
        assert {each.code for each in done} == {0}, done
        return [each.output for each in done]

    return run


def test_the_runs_pass_and_write_their_reports(typed, tmp_path):
    assert typed(IN_CI + ALLOWING + REPORTS) == ["1 passed, 0 failed, 0 errors\n"] * 3
    assert all("Flight support" in (tmp_path / name).read_text() for name in REPORTS.split()[4::2])


def test_the_workbook_is_previewed_with_its_columns_named(typed):
    with xlsxwriter.Workbook("Fragen.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_row(0, 0, ["Frage", "Antwort"])
        sheet.write_row(1, 0, ["Hallo", "Guten Tag"])
    assert "with 1 turn and 1 condition" in typed(IMPORTING)[0]


def test_rasa_and_botium_tests_are_imported(typed, tmp_path):
    shutil.copytree(ROOT / "tests" / "real" / "imports" / "rasa", "e2e_tests")
    (tmp_path / "botium").mkdir()
    (tmp_path / "botium" / "hi.convo.txt").write_text("Hi\n\n#me\nHi\n\n#bot\nHello\n")
    shutil.make_archive("botium-project", "zip", "botium")
    rasa, botium = typed(MIGRATING)
    assert ("23 tests" in rasa, "1 test " in botium) == (True, True)


def test_whoever_is_locked_out_gets_a_link(typed):
    User.objects.create(email="admin@example.com", name="Test admin", role=Role.ADMIN)
    assert ["/welcome/#" in output for output in typed(LOCKED_OUT)] == [True, True]


def test_a_backup_is_restored_in_place_and_into_another_studio(home, tmp_path):
    home.load(yaml.safe_load(one("README.md", "yaml")))
    *here, there = commands_in(BACKING_UP + MOVING)
    elsewhere = {"TURNPROOF_HOME": str(tmp_path / "other")}
    for done in [*(home.command(*words) for words in here), home.command(*there, **elsewhere)]:
        assert done.returncode == 0, done.stderr
    assert "Cancelled flight" in home.command("export", "Flight support", **elsewhere).stdout


def test_the_docker_commands_write_what_the_compose_file_asks_for_and_name_its_services(tmp_path):
    compose = (ROOT / "compose.yaml").read_text()
    subprocess.run(["bash", "-ec", DOCKER_SET_UP.partition("docker")[0]], cwd=tmp_path, check=True)
    written = re.findall(r"^(\w+)=\S+$", (tmp_path / ".env").read_text(), re.MULTILINE)
    assert set(written) == set(re.findall(r"\$\{(\w+)", compose))
    stopped = re.search(r"compose stop (.+)", DOCKER_BACKUP)[1].split()
    assert stopped == [name for name, service in yaml.safe_load(compose)["services"].items() if "build" in service]


def test_the_proxy_lets_through_the_largest_upload(settings):
    assert int(re.search(r"client_max_body_size (\d+)m", PROXY)[1]) * 2**20 >= settings.DATA_UPLOAD_MAX_MEMORY_SIZE


def test_every_shell_example_parses_and_names_only_commands_and_options_that_exist():
    examples = [block.text for block in blocks() if block.language == "sh"]
    subprocess.run(["bash", "-n"], input="\n".join(examples), text=True, check=True)
    for example in examples:
        for name, *options in commands_in(example):
            load_command_class("runs", name).create_parser("turnproof", name).parse_args(options)
        assert all((ROOT / script).exists() for script in re.findall(r"^bin/\S+", example, re.MULTILINE))
        assert all(map(find_spec, re.findall(r"python -m (\S+)", example)))


def test_the_table_of_commands_has_them_all():
    ours = {path.stem for path in (ROOT / "runs" / "management" / "commands").glob("[a-z]*.py")}
    table = (ROOT / "docs" / "ci.md").read_text().partition("## All commands")[2]
    assert {name for name in ours if not re.search(rf"`{name}[ `]", table)} == set()

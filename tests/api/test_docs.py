"""The manual's examples, run by a shell against a real studio."""

import os
import re
import shlex
import shutil
import subprocess

import pytest
import yaml

from runs.api.root import api
from tests.api.conftest import mixed
from tests.manual.examples import every
from tests.support.processes import COMMAND, ROOT
from tests.support.suites import echo

CALLS, PIPELINES = every("api.md", "sh"), every("ci.md", "yaml")


@pytest.fixture
def shell(studio, bot, tmp_path):
    studio.write(mixed(bot, name="Support"), "suite.yaml")
    studio.serve()
    launcher = studio.write(f'#!/bin/sh\nexec {shlex.join(COMMAND)} "$@"', "turnproof")
    launcher.chmod(0o755)
    given = studio.environment | {"STUDIO": studio.url, "PATH": f"{tmp_path}:{os.environ['PATH']}"}
    return lambda script, **more: subprocess.run(
        ["bash", "-eo", "pipefail", "-c", script], env=given | more, cwd=tmp_path, capture_output=True, text=True
    )


def test_the_manual_lists_every_operation():
    listed = set(re.findall(r"^\| `(GET|POST) (\S+)`", (ROOT / "docs" / "api.md").read_text(), re.MULTILINE))
    paths = api.get_openapi_schema(path_prefix="")["paths"]
    assert listed | {("GET", "/openapi.json")} == {(method.upper(), path) for path in paths for method in paths[path]}


@pytest.mark.skipif(not (shutil.which("curl") and shutil.which("jq")), reason="The examples use curl and jq.")
def test_the_api_examples_work(shell, studio, tmp_path):
    # The example stops waiting if there is no worker, and the studio's may still be starting.
    studio.load(mixed({"name": "Demo", "kind": "demo"}, name="Warm-up"))
    assert studio.command("run", "Warm-up", "--server", studio.url).returncode == 1
    done = shell("\n".join(CALLS))
    assert done.returncode == 0, done.stderr
    assert re.search(r"\ntrue\nSupport\nWarm-up\nFails: .*\nfailed\n$", done.stdout, re.DOTALL), done.stdout
    assert "suite: Support" in (tmp_path / "exported.yaml").read_text()
    assert 'value="abc123"' in (tmp_path / "report.xml").read_text()


def test_the_commands_in_the_pipelines_work(shell, studio, serve, tmp_path):
    github, gitlab = map(yaml.safe_load, PIPELINES)
    lines = [step.get("run", "") for job in github["jobs"].values() for step in job["steps"]]
    lines += [line for job in gitlab.values() for line in job.get("script", [])]
    commands, preview = [line for line in lines if "turnproof run" in line], serve(echo)
    variables = dict.fromkeys(("COMMIT", "CI_COMMIT_SHA", "GITHUB_RUN_ID", "CI_PIPELINE_ID"), "abc123")
    studio.command("import", "suite.yaml")
    assert len(commands) == 4
    for line in commands:
        preview.received.clear()
        done = shell(line, PREVIEW_URL=preview.url, **variables)
        assert (done.returncode, done.stdout.splitlines()[-1:]) == (1, ["1 passed, 1 failed, 1 errors"]), done.stderr
        assert bool(preview.received) == ("--server" in line)
        assert 'name="label.commit" value="abc123"' in (tmp_path / "report.xml").read_text()

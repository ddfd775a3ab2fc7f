"""Turnproof as it is installed: from the wheel alone, and started in someone else's project."""

import re
import subprocess
import sys
import zipfile
from importlib.metadata import Distribution
from urllib.request import urlopen

import pytest

from studio import __version__
from tests.support.processes import ROOT
from tests.support.suites import case, suite, turn

SHIPPED = ("agents", "conditions", "docs", "runs", "static", "studio", "templates")


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True)
    with zipfile.ZipFile(folder / f"turnproof-{__version__}-py3-none-any.whl") as wheel:
        wheel.extractall(folder)
    return folder


@pytest.fixture
def distribution(installed):
    return Distribution.at(next(installed.glob("*.dist-info")))


def files_in(root):
    paths = (path for folder in SHIPPED for path in (root / folder).rglob("*"))
    return {path.relative_to(root) for path in paths if path.is_file() and "__pycache__" not in path.parts}


def test_the_wheel_and_the_docker_image_get_every_file_of_the_product(installed):
    assert files_in(installed) == files_in(ROOT)
    assert {f"!{folder}" for folder in SHIPPED} < set((ROOT / ".dockerignore").read_text().split())


def test_the_wheel_holds_the_licence_and_a_notice_for_each_vendored_file_and_bundled_package(distribution):
    assert distribution.read_text("licenses/LICENSE").startswith("MIT License")
    notices = distribution.read_text("licenses/static/vendor/NOTICES.md")
    vendored = {path.name for path in (ROOT / "static" / "vendor").iterdir()} - {"NOTICES.md"}
    assert set(re.findall(r"^## (.+)$", notices, re.MULTILINE)) == vendored
    lock = (ROOT / "bin" / "codemirror" / "package-lock.json").read_text()
    locked = re.findall(r'"node_modules/(?!@?esbuild)(.+)": {\s+"version": "(.+)"', lock)
    assert len(locked) > 10
    assert [package for package in locked if " ".join(package) not in notices] == []


def test_it_runs_and_serves_in_a_project_with_packages_of_the_same_names(installed, distribution, home):
    [script] = distribution.entry_points.select(group="console_scripts", name="turnproof")
    # As with an installed package, PYTHONPATH comes before it.
    start = f"import sys; sys.path.insert(1, {str(installed)!r}); from {script.module} import {script.attr} as f; f()"
    home.program = [sys.executable, "-P", "-c", start]
    home.environment["PYTHONPATH"] = str(home.folder)
    for package in ("agents", "runs"):
        (home.folder / package).mkdir()
        home.write("raise SystemExit('The project was imported.')", f"{package}/__init__.py")

    scripts = [{"name": "Speaks", "code": "return bool(bot_utterances)"}]
    document = suite({"name": "Demo", "kind": "demo"}, case("Hi", turn("Hi", {"script": "Speaks"})), scripts=scripts)
    done = home.command("run", home.write(document))
    assert (done.returncode, done.stderr) == (0, "")

    home.serve("--no-worker", "--no-scheduler")
    manual = urlopen(f"{home.url}/help/runs/").read().decode()
    assets = re.findall(r'"(/static/[^"]+)"', manual)
    assert any(asset.endswith("run.png") for asset in assets)
    assert all(urlopen(home.url + asset).read() for asset in assets)

"""The manual, in the repository and in the studio."""

import re
import shutil
from importlib import import_module
from urllib.parse import urljoin

import pytest

from studio.manual import pages
from tests.manual.examples import blocks, taken
from tests.manual.support import PAGES, leads_somewhere
from tests.support.processes import ROOT


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere_in_the_repository(page):
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in [heading.anchor for heading in pages.read(target.stem).headings], anchor


def test_links_and_images_lead_somewhere_in_the_studio(client):
    found = set()
    for path in map(pages.address, pages.names()):
        html = client.get(path).text.partition("<article>")[2]
        assert ' style="' not in html, "The Content-Security-Policy refuses it."
        found |= {urljoin(path, link) for link in re.findall(r'(?:href|src)="(?!https?:)([^"]+)"', html)}
    assert {"/help/runs/#retries", "/suite.schema.json"} < found
    assert any(link.endswith("/manual/run.png") for link in found)
    assert [link for link in sorted(found) if not leads_somewhere(link)] == []


def test_the_contents_and_the_readme_list_every_page_once_and_in_the_same_order():
    listed = [page.name for group in pages.contents().values() for page in group]
    assert sorted([*listed, pages.CONTENTS]) == sorted(path.stem for path in pages.FOLDER.glob("*.md"))
    assert re.findall(r"\(docs/([a-z-]+)\.md\)", (ROOT / "README.md").read_text().partition("## Manual")[2]) == listed


def test_a_repeated_heading_has_the_anchors_that_git_hosts_give_it():
    anchors = [heading.anchor for heading in pages.read("rasa-and-botium").headings]
    assert {"what-is-listed", "what-is-listed-1"} < set(anchors)


def test_only_the_manuals_pages_are_served(client):
    assert [client.get(f"/help/{name}/").status_code for name in ("runs", "images", "nothing")] == [200, 404, 404]


def test_a_page_that_another_package_installed_beside_the_manual_is_not_served(client, tmp_path, monkeypatch):
    monkeypatch.setattr(pages, "FOLDER", shutil.copytree(pages.FOLDER, tmp_path / "docs"))
    (pages.FOLDER / "private.md").write_text("# Notes of another package")
    assert [client.get(f"/help/{name}/").status_code for name in ("runs", "private")] == [200, 404]


def test_every_code_block_is_taken_by_a_test():
    for path in (ROOT / "tests").rglob("test_*.py"):
        if "from tests.manual.examples import" in path.read_text():
            import_module(".".join(path.relative_to(ROOT).with_suffix("").parts))
    left = [(block.page, block.heading, block.language) for block in blocks() if block not in taken]
    assert left == [], "Take each with `one` or `every` of tests/manual/examples.py, and run it."


def test_the_files_and_folders_that_it_names_exist():
    prose = re.sub(r"```.*?```", "", "".join(page.read_text() for page in PAGES), flags=re.DOTALL)
    named = set(re.findall(r"`((?:agents|bin|conditions|docs|runs|static|studio|tests)/[\w./-]*)`", prose))
    assert len(named) > 30
    assert [path for path in sorted(named) if not (ROOT / path).exists()] == []

"""What it means for a stored studio to open whole."""

import html
import json
import re
import urllib.error

import yaml

from benchmarks.studio import Studio

MOST_PAGES = 400
# A condition's sentence is not stored, so a report of an old run has today's wording.
REWORDED = {
    "Slot word equals 00731": 'Slot word equals "00731"',
    'Tool note is called with {"word": "00731"}': 'Tool note is called with word "00731"',
}


def holds_all_of(new, old):
    """A later version may add keys, and may change nothing else."""
    if isinstance(old, dict):
        return all(key in new and holds_all_of(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds_all_of, new, old))
    return new == REWORDED.get(old, old)


def _walk(studio):
    """Follows every link, and so fails on any page that breaks."""
    seen, waiting = {"/"}, ["/"]
    while waiting and len(seen) < MOST_PAGES:
        try:
            page = studio.open(waiting.pop())
        except urllib.error.HTTPError as error:
            raise AssertionError(f"{error.url} answered {error.code}") from None
        for path, query in re.findall(r'<a [^>]*href="(/[^"#?]*)([^"#]*)', page):
            if path not in seen and not re.search(r"download|template|\.", path):
                seen.add(path)
                waiting.append(path + html.unescape(query))
    return seen


def assert_opens_whole(home, folder):
    exported = home.command("export", "Stored")
    assert yaml.safe_load(exported.stdout) == yaml.safe_load((folder / "suite.yaml").read_text()), exported.stderr
    studio = Studio(home.serve().port)
    studio.sign_in()
    for number, report in enumerate(json.loads((folder / "reports.json").read_text()), 1):
        assert holds_all_of(studio.report(number), report)
    assert {"/runs/1/results/2/", "/tests/1/", "/bots/1/", "/agents/judge/1/"} <= _walk(studio)
    assert "It is polite enough." in studio.open("/runs/1/results/2/")
    return studio

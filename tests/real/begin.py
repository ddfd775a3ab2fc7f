"""Calibrates a real model on rows of BEGIN, through the browser, and checks the page against a separate calculation.

python -m tests.real.begin begin_dev_wow.tsv http://127.0.0.1:8080/v1
"""

import argparse
import json
import math
import random
import re
import tempfile
import time
from collections import Counter
from pathlib import Path

import aiohttp
import yaml
from aiohttp import web
from playwright.sync_api import expect

from tests.support.browser import make_first_admin, open_browser
from tests.support.model import prompt_of
from tests.support.processes import ROOT, Home
from tests.support.servers import Server
from tests.support.suites import case, suite, turn

JUDGE = "Grounded in retrieved text"
LABELS = {"Fully attributable": True, "Not fully attributable": False}
PATIENCE_SECONDS = 900


def relay(url, heard):
    """Stands between the studio and the model, so that the answers are known without asking the studio."""

    async def handle(received):
        async with (
            aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(PATIENCE_SECONDS)) as session,
            session.post(f"{url}/chat/completions", json=received.json) as response,
        ):
            answer = await response.json()
        heard.append((prompt_of(received.json), answer))
        return web.json_response(answer, status=response.status)

    return Server(handle, 0)


def said_by_model(row, heard):
    knowledge = json.dumps(row["knowledge"], ensure_ascii=False)
    parts = (f"<user>{row['message']}</user>", f"<bot>{row['response']}</bot>", knowledge)
    [answer] = [answer for prompt, answer in heard if all(part in prompt for part in parts)]
    try:
        return json.loads(answer["choices"][0]["message"]["content"])["passed"]
    except (KeyError, ValueError):
        return None


def calculate(rows, heard):
    """What the page should say. The range is the two roots of the equation that defines Wilson's interval."""
    n = Counter((said_by_model(row, heard), LABELS[row["begin_label"]]) for row in rows)
    total = len(rows) - n[None, True] - n[None, False]
    agreed = n[True, True] + n[False, False]
    share, k = agreed / total, 1.959964**2 / total
    a, b, c = 1 + k, -(2 * share + k), share**2
    low, high = ((-b + sign * math.sqrt(b * b - 4 * a * c)) / (2 * a) for sign in (-1, 1))
    return [
        f"{share:.0%} agrees with {agreed} of {total} reviews",
        f"{low:.0%} to {high:.0%} likely range",
        f"{n[True, False]} wrong passes, of {n[True, False] + n[False, False]} that should fail",
        f"{n[False, True]} wrong failures, of {n[False, True] + n[True, True]} that should pass",
    ], len(rows) - total


def calibrate(page, file, rows):
    for link in ("LLM Judges", JUDGE, "Agreement and examples", "Load examples"):
        page.get_by_role("link", name=link, exact=True).first.click()
    page.get_by_label("CSV or TSV file").set_input_files(file)
    page.get_by_role("button", name="Next").click()
    for label, passes in LABELS.items():
        with page.expect_response(page.url):
            page.get_by_label(label, exact=True).select_option("pass" if passes else "fail")
    page.get_by_role("button", name="Load examples").click()
    page.get_by_role("button", name="Check this version on its examples").click()
    expect(page.locator("#check")).to_contain_text(f"{rows} model calls", timeout=60_000)
    page.get_by_role("button", name="Start").click()
    expect(page.locator("#check")).to_contain_text("Checked version 1", timeout=rows * PATIENCE_SECONDS * 1000)
    page.reload()
    return page.get_by_role("region", name="Agreement of version 1")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="one of BEGIN's TSV files")
    parser.add_argument("url", help="an OpenAI-compatible server, ending in /v1")
    parser.add_argument("--model", default="local")
    parser.add_argument("--rows", type=int, default=60)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--folder", type=Path, help="an empty folder in which to keep the studio and the answers")
    given = parser.parse_args()

    header, *lines = given.file.read_text().strip("\n").split("\n")
    lines = random.Random(given.seed).sample([line for line in lines if line.endswith(tuple(LABELS))], given.rows)
    rows = [dict(zip(header.split("\t"), line.split("\t"), strict=True)) for line in lines]
    print(dict(Counter(row["begin_label"] for row in rows)), flush=True)

    starters = yaml.safe_load((ROOT / "agents/starters/judge.yaml").read_text())
    [instructions] = [starter["instructions"] for starter in starters if starter["name"] == JUDGE]
    heard = []
    between = relay(given.url, heard)
    provider = {"name": "Local", "kind": "openai", "url": f"{between.url}/v1", "model": given.model}
    provider |= {"concurrency": 1, "timeout": PATIENCE_SECONDS, "max_tokens": 400}
    judge = {"name": JUDGE, "instructions": instructions, "temperature": 0}
    test = case("Grounded", turn("Hello", {"judge": JUDGE}))

    with tempfile.TemporaryDirectory() as scratch, open_browser() as browser:
        home = Home(given.folder or scratch)
        try:
            home.serve().load(suite({"name": "Demo", "kind": "demo"}, test, providers=[provider], judges=[judge]))
            page, started = browser.new_page(), time.monotonic()
            make_first_admin(page, home)
            region = calibrate(page, home.write("\n".join([header, *lines]), "begin.tsv"), given.rows)
            said = " ".join(region.inner_text().split())
            shown = [" ".join(text.split()) for text in region.locator(".figures > p").all_inner_texts()]
        finally:
            home.write(heard, "answers.json")
            home.stop()
            between.stop()

    expected, errors = calculate(rows, heard)
    print(f"The page, after {time.monotonic() - started:.0f} s: {said}\nCalculated: {expected}, {errors} errors")
    assert [re.findall(r"\d+", text) for text in shown] == [re.findall(r"\d+", text) for text in expected]
    assert re.findall(r"no verdict on (\d+)", said) == ([str(errors)] if errors else [])
    print("They match.")


if __name__ == "__main__":
    main()

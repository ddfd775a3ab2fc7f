"""Follows every link of a studio, as one person."""

import re
from collections import Counter
from html.parser import HTMLParser
from urllib.parse import urljoin, urlsplit


class _Controls(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.found, self.method, self.action = [], "GET", None
        self.feed(page)

    def handle_endtag(self, tag):
        if tag == "form":
            self.action = None

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "form":
            self.method = given.get("method", "get").upper()
            self.action = given.get("action", "") if self.method == "POST" else None
        elif (
            tag == "button"
            and self.action is not None
            and not given.keys() & {"type", "formaction", "hx-post", "hx-get"}
        ):
            self.found.append(("POST", self.action, False))
        methods = {
            "href": "GET",
            "hx-get": "GET",
            "hx-post": "POST",
            "data-saves-to": "POST",
            "formaction": self.method,
        }
        self.found += [(method, given[name], name == "hx-get") for name, method in methods.items() if name in given]


def crawl(client, start, leave_out=None):
    """Each answer by its address, and each (method, path) that is offered, with a page that offers it."""
    answers, offered, waiting = {}, {}, [(start, False)]
    # Filters combine without end, so a few addresses stand for all with the same route and parameters.
    seen, visits = set(), Counter()
    while waiting:
        url, is_htmx = waiting.pop()
        shape = re.sub(r"=[^&]*|\d+", "", url), is_htmx
        if (url, is_htmx) in seen or visits[shape] >= (1 if "?" in url else 6) or urlsplit(url).path == leave_out:
            continue
        seen.add((url, is_htmx))
        visits[shape] += 1
        answer = answers[url] = client.get(url, headers={"HX-Request": "true"} if is_htmx else {})
        if answer["Content-Type"].startswith("text/html") and "Content-Disposition" not in answer:
            for method, target, by_htmx in _Controls(answer.text).found:
                parts = urlsplit(urljoin(url, target))
                if not parts.scheme and not parts.path.startswith(("/static/", "/api/")):
                    offered[method, parts.path] = url
                    if method == "GET":
                        waiting.append((parts._replace(fragment="").geturl(), by_htmx))
    return answers, offered

import re
from functools import cache
from urllib.parse import urldefrag

from django.test import Client

from tests.support.processes import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@cache
def _shown_to_a_stranger(path):
    answer = Client().get(path)
    return answer.getvalue() if answer.status_code == 200 else None


def leads_somewhere(address):
    path, anchor = urldefrag(address)
    page = _shown_to_a_stranger(path)
    return page is not None and (not anchor or f'id="{anchor}"'.encode() in page)


def moved(example, address, server):
    """The example, with a stand-in on loopback in place of the server that it names."""
    assert address in example
    return example.replace(address, server.url)


def help_links(html):
    return re.findall(r'class="help-link" href="([^"]+)"', html)

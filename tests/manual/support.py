import re
from urllib.parse import urldefrag

from django.test import Client

from tests.support.processes import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def leads_somewhere(address):
    """Whether the studio shows that page to a stranger, with that anchor."""
    path, anchor = urldefrag(address)
    answer = Client().get(path)
    return answer.status_code == 200 and (not anchor or f'id="{anchor}"' in answer.text)


def help_links(html):
    return re.findall(r'class="help-link" href="([^"]+)"', html)

"""Who may use which address, said apart from the views' own marks.

Viewers read. Reviewers also review, overrule, edit and publish judges, preview and re-grade. Authors also edit tests
and scripts and start runs. Admins also manage people, bots, providers, secrets and allowed hosts.

A new route needs a line here only if it differs from the last rule that it would otherwise fall to.
"""

import itertools
import re

from django.urls import URLResolver, get_resolver

from agents.spec import AGENT_KINDS
from studio.accounts.models import Role

ANYONE = 0
VIEWER, REVIEWER, AUTHOR, ADMIN = Role

# An address, with N for each number, and the lowest role that may act there. The first that matches counts.
ACTING = [
    (r"/(sign-in|sign-out|set-up|welcome|forgot-password)/.*", ANYONE),
    (r"/(password|tokens)/.*", VIEWER),
    (r"/(team|audit|system|bots|models|notifications|script-access)/.*", ADMIN),
    (r"/errands/N/mapping/", ADMIN),
    (r"/(review|replies|agents/judge)/.*", REVIEWER),
    (r"/runs/N/(regrade|cancel)/|/errands/N/stop/", REVIEWER),
    (r".*", AUTHOR),
]
# Viewers may open any page that takes no POST, except these, which need the role that acts there.
TOOLS = r"/(team|audit|system|notifications|review)/.*|/import/progress/|/turns/N/insert/|/agents/\w+/N/turns/"
# A page that takes a POST is a form, and is for the role that acts there, except these, which viewers may open.
READABLE_FORMS = r"/tests/N/history/N/"


def role_for(method, path, *, takes_post):
    path = re.sub(r"/\d+(?=/|$)", "/N", path)
    if path in ("/suite.schema.json", "/health/") or path.startswith("/help/"):
        return ANYONE
    is_form = takes_post and not re.fullmatch(READABLE_FORMS, path)
    if method == "GET" and not is_form and not re.fullmatch(TOOLS, path):
        return VIEWER
    return next(role for pattern, role in ACTING if re.fullmatch(pattern, path))


def _patterns(resolver, prefix):
    for entry in resolver.url_patterns:
        if isinstance(entry, URLResolver):
            yield from _patterns(entry, f"{prefix}{entry.pattern}")
        else:
            yield f"{prefix}{entry.pattern}"


def addresses():
    """One for each route of the URL table, and for each kind of agent."""
    found = {}
    for pattern, kind in itertools.product(_patterns(get_resolver(), "/"), AGENT_KINDS):
        found[re.sub(r"<[^>]+>", kind, re.sub(r"<int:\w+>", "999", pattern))] = None
    return list(found)

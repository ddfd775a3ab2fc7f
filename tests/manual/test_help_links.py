"""Every form and dialog links to its section of the manual."""

import re
from importlib import import_module

from django import forms
from django.conf import settings

from conditions.kinds import KINDS
from studio.bots.connectors import CONNECTORS
from studio.lib.forms import form_beside
from studio.manual.tags import help_link
from studio.suites.models import Turn
from tests.manual.support import help_links, leads_somewhere
from tests.people.test_every_page import busy  # noqa: F401
from tests.support.crawling import crawl
from tests.support.processes import ROOT

TEMPLATES = {
    str(path.relative_to(ROOT / "templates")): path.read_text() for path in (ROOT / "templates").rglob("*.html")
}
FIELD = re.compile(r'<input(?![^>]*type="hidden")|<select|<textarea|{{ form\b|as_field_group')


def asks_something(html):
    """A form that is only a button, such as Delete, does not."""
    return 'id="dialog-title"' in html or any(map(FIELD.search, re.findall(r"<form.*?</form>", html, re.DOTALL)))


def has_help(name):
    """Itself, or on a page that it is a part of."""
    text = TEMPLATES[name]
    around = [other for other in TEMPLATES if other != name and f'{{% include "{name}"' in TEMPLATES[other]]
    around += re.findall(r'{% extends "([^"]+)"', text)
    return "{% help " in text or ('id="dialog-title"' not in text and any(map(has_help, around)))


def subclasses(base):
    return {base}.union(*map(subclasses, base.__subclasses__()))


def test_no_template_has_a_form_or_dialog_without_help():
    asking = [name for name, text in TEMPLATES.items() if asks_something(text)]
    assert len(asking) > 30
    assert [name for name in asking if not has_help(name)] == [], 'Add {% help "page#anchor" %}.'


def test_every_section_that_a_template_or_a_form_names_exists():
    import_module(settings.ROOT_URLCONF)
    of_kinds = {form_beside(kind).manual for kind in [*KINDS.values(), *CONNECTORS.values()]}
    of_forms = {form.manual for form in subclasses(forms.BaseForm) if getattr(form, "manual", "")}
    of_templates = {name for text in TEMPLATES.values() for name in re.findall(r"{% help [\"']([^\"']+)", text)}
    assert "" not in of_kinds, "Give the kind's form a `manual`."
    assert of_kinds < of_forms and len(of_templates) > 25
    assert [name for name in of_forms | of_templates if not leads_somewhere(*help_links(help_link(name)))] == []


def test_each_page_and_dialog_of_a_busy_studio_links_to_a_section_and_each_kind_to_its_own(busy, admin):  # noqa: F811
    answers, _ = crawl(admin, "/", leave_out="/help/")
    shown = {url: answer.text for url, answer in answers.items() if answer["Content-Type"].startswith("text/html")}
    # The list of shortcuts is on every page, with a link of its own.
    shown = {url: html.partition('<dialog id="shortcuts"')[0] for url, html in shown.items()}
    whole = {url: html for url, html in shown.items() if "<main" in html or 'id="dialog-title"' in html}
    links = {url: help_links(html) for url, html in whole.items() if asks_something(html)}
    assert len(links) > 30
    assert [url for url, found in links.items() if not found or "/help/" in found] == []

    turn = Turn.objects.first()
    pages = {kind: f"/turns/{turn.pk}/conditions/form/?kind={key}" for key, kind in KINDS.items()}
    pages |= {kind: f"/bots/new/?kind={key}" for key, kind in CONNECTORS.items()}
    for kind, url in pages.items():
        assert help_link(form_beside(kind).manual) in admin.get(url).text, url

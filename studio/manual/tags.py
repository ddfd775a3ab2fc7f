from functools import cache

from django import template
from django.utils.html import format_html

from studio.manual.pages import CONTENTS, address

register = template.Library()


@register.simple_tag(name="help")
@cache
def help_link(section: str) -> str:
    """A link to "page" or "page#anchor" of the manual. It opens a new tab, so that typed text stays."""
    name, mark, anchor = (section or CONTENTS).partition("#")
    return format_html(
        '<a class="help-link" href="{}" target="_blank" aria-label="Help with this" title="{}">?</a>',
        f"{address(name)}{mark}{anchor}",
        "Help with this, in a new tab",
    )

import re

from django.db.models import Q


def holding(field: str, text: str) -> Q:
    """In upper or lower case. SQLite's own search knows the case of ASCII letters only."""
    return Q((f"{field}__icontains", text) if text.isascii() else (f"{field}__iregex", re.escape(text)))

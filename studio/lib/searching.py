import re
from typing import Any

from django.db.models import F, Lookup, Q

# SQLite refuses a pattern of over 50,000 bytes.
_LONGEST_GLOB = 2000


def _forms(character: str) -> str:
    upper = character.upper()
    forms = {character, character.lower(), character.title(), upper, upper.lower(), *("σς" if upper == "Σ" else "")}
    return "".join(sorted(form for form in forms if len(form) == 1))


def _in_any_case(character: str) -> str:
    letters = _forms(character)
    return f"[{letters}]" if len(letters) > 1 or character in "*?[" else character


class _Holds(Lookup):
    """SQLite's own search knows the case of ASCII letters only, and its regex calls Python for every row."""

    prepare_rhs = False

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        column, parameters = self.process_lhs(compiler, connection)
        if connection.vendor == "sqlite" and len(self.rhs) <= _LONGEST_GLOB:
            # Looking for one letter first is several times quicker than the pattern.
            rare = _forms(next(character for character in self.rhs if not character.isascii()))
            has_it = " OR ".join([f"instr({column}, %s)"] * len(rare))
            return f"(({has_it}) AND {column} GLOB %s)", [*rare, f"*{''.join(map(_in_any_case, self.rhs))}*"]
        return f"{column} {connection.operators['iregex']}", [*parameters, re.escape(self.rhs)]


def holding(field: str, text: str) -> Q:
    """In upper or lower case."""
    return Q((f"{field}__icontains", text) if text.isascii() else _Holds(F(field), text))

"""`{{ name }}` in a test. It is no template language: names are replaced, once, and all other text stays as typed."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, ClassVar, NamedTuple, Self

from pydantic import PlainSerializer, ValidationError, ValidatorFunctionWrapHandler, WrapValidator

from studio.lib.spec import FieldError, Spec, problems
from studio.lib.text import as_json, normalise, read_cell, shorten

_BRACES = re.compile(r"\{\{([^{}]{1,200})\}\}")
_QUANTIFIER = re.compile(r"[*+?]|\{[0-9,]+\}")
# Parts of a pattern that pad a value out, and ask for next to nothing by themselves.
_PADDING = re.compile(r"\\[bsw]|\(\?[a-z]*[):]|[.*+?() ]")

Given = Mapping[str, Any]


def is_name(text: str) -> bool:
    """Words of letters, digits and _, with a space or a dash between them, as in a spreadsheet's header."""
    words = re.split("[ -]", text)
    return len(text) <= 100 and all(words) and "_".join(words).isidentifier()


def _name(found: re.Match[str]) -> str:
    return normalise(found[1].strip())


def names_in(value: Any) -> Iterator[str]:
    """Each use of a name in a text, or in the texts of a list or an object."""
    if isinstance(value, str):
        if "{{" in value:
            yield from filter(is_name, map(_name, _BRACES.finditer(value)))
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from names_in(item)


def lone_name(value: Any) -> str | None:
    """The name, if the value is `{{ name }}` and nothing else."""
    found = _BRACES.fullmatch(value) if isinstance(value, str) else None
    return _name(found) if found and is_name(_name(found)) else None


def placeholder(name: str) -> str:
    return f"{{{{ {name} }}}}"


def spelt(value: Any) -> str:
    return value if isinstance(value, str) else as_json(value)


def in_brief(row: Given) -> str:
    return shorten(" · ".join(spelt(value)[:100] for value in row.values()), 80)


def fill_text(text: str, given: Given) -> str:
    return _BRACES.sub(lambda found: spelt(given.get(_name(found), found[0])), text)


def replace_names(text: str, given: Mapping[str, str], between: Callable[[str], str]) -> str:
    """As `fill_text`, with the stretches of text around the names passed through `between`."""
    pieces, start = [], 0
    for found in _BRACES.finditer(text):
        if _name(found) in given:
            pieces += [between(text[start : found.start()]), given[_name(found)]]
            start = found.end()
    return "".join([*pieces, between(text[start:])])


def fill_pattern(pattern: str, given: Given) -> str:
    def literal(found: re.Match[str]) -> str:
        if _name(found) not in given:
            return found[0]
        escaped = re.escape(normalise(spelt(given[_name(found)])))
        # Or the quantifier would take only the value's last character.
        return f"(?:{escaped})" if _QUANTIFIER.match(pattern, found.end()) else escaped

    return _BRACES.sub(literal, pattern)


def _is_hollow(pattern: str, given: Given) -> bool:
    """Whether blank values leave nothing but padding of the pattern, or of one of its choices."""
    bare = _PADDING.sub("", _BRACES.sub(lambda found: "\0" if _is_blank(given, _name(found)) else "x", pattern))
    choices = [bare] if "(" in re.sub(r"\(\?[a-z]+\)", "", pattern) else bare.split("|")
    return any(re.fullmatch(r"\^?\x00+|\x00+\$", choice) for choice in choices)


def _is_blank(given: Given, name: str) -> bool:
    return name in given and not spelt(given[name]).strip()


def fill_value(value: Any, given: Given) -> Any:
    """A name that stands alone gives its value with that value's type."""
    if isinstance(value, dict):
        return {key: fill_value(item, given) for key, item in value.items()}
    if isinstance(value, list):
        return [fill_value(item, given) for item in value]
    if (name := lone_name(value)) and name in given:
        return given[name]
    return fill_text(value, given) if isinstance(value, str) else value


def fill_number(value: Any, given: Given) -> Any:
    filled = fill_value(value, given)
    number = read_cell(filled) if isinstance(filled, str) else filled
    # Null would pass for a setting that was left out.
    return number if type(number) in (int, float) else spelt(filled)


class Use(NamedTuple):
    """How a setting takes variables."""

    fill: Callable[[Any, Given], Any]
    # An unknown name in it is a typo, since a check on the braces themselves could pass for the wrong reason.
    is_checked: bool = True


# What is said to the bot or given to it, as a text or as values.
SAID = Use(fill_value, is_checked=False)
MESSAGE = Use(fill_text, is_checked=False)
# What a reply is checked against.
TEXT = Use(fill_text)
PATTERN = Use(fill_pattern)
VALUE = Use(fill_value)
NUMBER = Use(fill_number)


def _let_name_through(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    return value if lone_name(value) else validate(value)


# For a NUMBER setting, which is text until it is filled: Annotated[Seconds, OR_NAME, AS_IT_IS].
OR_NAME = WrapValidator(_let_name_through)
AS_IT_IS = PlainSerializer(lambda value: value)


class Fillable(Spec):
    """A spec with settings that take a test's variables."""

    takes_variables: ClassVar[Mapping[str, Use]] = {}

    @property
    def uses(self) -> Mapping[str, Use]:
        return self.takes_variables

    @property
    def names(self) -> Iterator[str]:
        """Each use of a name."""
        return (name for field in self.uses for name in names_in(getattr(self, field)))

    def changes(self, given: Given) -> dict[str, Any]:
        """The settings that these values change."""
        return {
            field: use.fill(getattr(self, field), given)
            for field, use in self.uses.items()
            if any(name in given for name in names_in(getattr(self, field)))
        }

    def filled(self, given: Given) -> Self:
        """With the values put in, and validated again. Raises FieldError."""
        self._refuse_typos(given)
        if not given:
            return self
        filled = self
        if changes := self.changes(given):
            kept = {field: getattr(self, field) for field in self.model_fields_set}
            try:
                filled = self.model_validate(kept | changes)
            except ValidationError as error:
                place, message = problems(error)[0]
                raise FieldError(place or next(iter(changes)), message) from None
            for field in changes:
                if self.uses[field] is PATTERN and _is_hollow(getattr(self, field), given):
                    raise FieldError(field, "A value is empty, so any text would match it.")
        if field := filled.unfilled:
            raise FieldError(field, "It must be a number.")
        return filled

    @property
    def unfilled(self) -> str:
        """A setting that holds a name where it needs a number, or ""."""
        for field, use in self.uses.items():
            if use is NUMBER and lone_name(getattr(self, field)):
                return field
        return ""

    def _refuse_typos(self, given: Given) -> None:
        for field, use in self.uses.items():
            if use is NUMBER or (given and use.is_checked):
                for name in names_in(getattr(self, field)):
                    if name not in given:
                        known = f"It has: {shorten(', '.join(given), 200)}." if given else "It has none."
                        raise TypoError(field, f"{placeholder(name)} is not a variable of this test. {known}")


class TypoError(FieldError):
    """The same in every row, so its message names none."""

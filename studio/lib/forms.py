"""Forms that leave validation to a spec, and the fields that they share."""

import json
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Any, Generic, TypeVar

from django import forms
from django.forms.renderers import TemplatesSetting
from django.template.loaders import filesystem
from pydantic import ValidationError

from studio.lib.spec import Place, Spec, problems
from studio.lib.text import parse_json, read_cell, unix_lines, write_cell

S = TypeVar("S", bound=Spec)
Rows = list[tuple[str, str]]


class TemplateLoader(filesystem.Loader):
    """Finds Django's widget templates beside ours."""

    def get_dirs(self) -> list[Any]:
        return [*super().get_dirs(), Path(forms.__file__).parent / "templates"]


class Renderer(TemplatesSetting):
    form_template_name = "forms/form.html"
    field_template_name = "forms/field.html"


def form_beside(spec: type[Spec]) -> Any:
    """A kind's form class. It is in `form.py` beside the kind, so that the engine imports no forms."""
    return getattr(import_module(f"{spec.__module__}.form"), f"{spec.__name__}Form")


class SpecForm(forms.Form, Generic[S]):
    """Fields are named as the spec's, unless `fill` and `collect` say otherwise. A valid form has `spec`."""

    spec_class: type[S]
    # Its section of the manual, as "page#anchor".
    manual = ""
    # A spec's key, and the field that shows its errors.
    error_fields: Mapping[str, str] = {}
    # Fields folded away under "Options".
    options: tuple[str, ...] = ()
    spec: S

    def __init__(self, data: Any = None, *, saved: S | None = None, **kwargs: Any) -> None:
        self.saved = saved
        initial = (self.fill(saved) if saved else {}) | kwargs.pop("initial", {})
        super().__init__(data, initial=initial, label_suffix="", **kwargs)

    def fill(self, saved: S) -> dict[str, Any]:
        return saved.model_dump()

    def collect(self) -> dict[str, Any]:
        fields = self.spec_class.model_fields
        kept = self.saved.as_data() if self.saved else {}
        entered = {name: value for name, value in self.cleaned_data.items() if name in fields}
        return {name: value for name, value in (kept | entered).items() if value not in ("", None)}

    def check(self, spec: S) -> None:
        """A place for checks that need the database or the sandbox."""

    def clean(self) -> None:
        if self.errors:
            return
        try:
            self.spec = self.spec_class.model_validate(self.collect())
        except ValidationError as error:
            for place, sentence in problems(error):
                self.refuse(self.key_at(place), sentence)
        else:
            self.check(self.spec)

    def key_at(self, place: Place) -> str:
        return str(place[0]) if place else ""

    def refuse(self, key: str, sentence: str) -> None:
        name = self.error_fields.get(key, key)
        self.add_error(name if name in self.fields else None, sentence)

    @property
    def main_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in self.options]

    @property
    def option_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self.options if name in self.fields]

    @property
    def options_in_use(self) -> bool:
        return any(
            field.errors
            or (field.value() not in (None, "", False, []) and str(field.value()) != str(field.field.initial))
            for field in self.option_fields
        )


class Growing(forms.Textarea):
    """A one-line box that grows with its text."""

    def __init__(self, placeholder: str = "", **attrs: Any) -> None:
        super().__init__({"rows": 1, "cols": False, "dir": "auto", "placeholder": placeholder or False, **attrs})


class TypedText(forms.CharField):
    """Text exactly as typed, outer spaces included."""

    widget = Growing

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(strip=False, **kwargs)

    def to_python(self, value: Any) -> str:
        return unix_lines(super().to_python(value) or "")


def checkbox(label: str, help_text: str = "") -> forms.BooleanField:
    return forms.BooleanField(label=label, required=False, help_text=help_text)


def read_json(text: str) -> Any:
    try:
        return parse_json(text)
    except json.JSONDecodeError as error:
        raise forms.ValidationError(
            f"This is not valid JSON. {error.msg} at line {error.lineno}, column {error.colno}."
        ) from None
    except ValueError as error:
        raise forms.ValidationError(f"This JSON cannot be used: {error}.") from None


def read_cells(rows: Mapping[str, str]) -> dict[str, Any]:
    return {name: read_cell(text) for name, text in rows.items()}


def write_cells(values: Mapping[str, Any]) -> Rows:
    return [(name, write_cell(value)) for name, value in values.items()]


class RowsWidget(forms.Widget):
    template_name = "forms/rows.html"
    use_fieldset = True

    def __init__(self, noun: str, *, secret: bool = False, names: str = "") -> None:
        super().__init__()
        self.details = {"noun": noun, "secret": secret, "names": names}

    def value_from_datadict(self, data: Any, files: Any, name: str) -> Rows:
        rows = zip(data.getlist(f"{name}-name"), data.getlist(f"{name}-value"), strict=False)
        return [(key.strip(), unix_lines(value)) for key, value in rows if key.strip() or value]

    def get_context(self, name: str, value: Any, attrs: Any) -> dict[str, Any]:
        return {"name": name, "rows": value or [("", "")], **self.details}


class RowsField(forms.Field):
    """Rows of a name and a value, cleaned to a dict of texts."""

    def __init__(self, *, noun: str, secret: bool = False, names: str = "", **kwargs: Any) -> None:
        super().__init__(required=False, widget=RowsWidget(noun, secret=secret, names=names), **kwargs)

    def clean(self, value: Rows) -> dict[str, str]:
        cleaned: dict[str, str] = {}
        for name, text in value:
            if not name:
                raise forms.ValidationError("A row has a value but no name.")
            if name in cleaned:
                raise forms.ValidationError(f"“{name}” is there twice.")
            cleaned[name] = text
        return cleaned

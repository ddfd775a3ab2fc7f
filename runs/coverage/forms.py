from django import forms

from conditions.subjects import TOPICS
from runs.models.coverage import LONGEST_NAME
from studio.lib.forms import TypedText

MOST_ENTERED = 500


class NameList(TypedText):
    def widget_attrs(self, widget: forms.Widget) -> dict[str, int]:
        # In a box of one row, Enter would send the form.
        return {"rows": 3}

    def clean(self, value: str) -> list[str]:
        names = list(dict.fromkeys(filter(None, map(str.strip, super().clean(value).split("\n")))))
        if len(names) > MOST_ENTERED:
            raise forms.ValidationError(f"There are {len(names):,} names here, and the limit is {MOST_ENTERED}.")
        if long := next((name for name in names if len(name) > LONGEST_NAME), None):
            cause = f"The line “{long[:30]}…” is over {LONGEST_NAME} characters."
            raise forms.ValidationError(f"{cause} Put one name on each line.")
        return names


class NamesForm(forms.Form):
    manual = "suggestions#coverage-of-a-bot"


def names_form(data: object, entered: dict[str, list[str]]) -> forms.Form:
    form = NamesForm(data, initial={topic: "\n".join(names) for topic, names in entered.items()})  # type: ignore[arg-type]
    for topic, title in TOPICS.items():
        form.fields[topic] = NameList(label=title, required=False, help_text="One name on each line.")
    return form

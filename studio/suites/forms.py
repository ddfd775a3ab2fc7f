from typing import Any

from django import forms

from studio.bots.models import Bot
from studio.lib.forms import RowsField, SpecForm, TypedText, checkbox, read_cells, write_cells
from studio.suites.models import Suite
from studio.suites.spec import MOST_RETRIES, CaseSettings, TurnSettings


def split_tags(text: str) -> list[str]:
    return [tag.strip() for tag in text.split(",") if tag.strip()]


def _retries(help_text: str) -> forms.IntegerField:
    return forms.IntegerField(min_value=0, max_value=MOST_RETRIES, required=False, help_text=help_text)


class SuiteForm(forms.Form):
    manual = "writing-tests#suites"

    name = forms.CharField(max_length=200, widget=forms.TextInput({"autofocus": True}))
    bot = forms.ModelChoiceField(
        Bot.objects.all(), required=False, empty_label="None", help_text="Its usual bot. A run can pick another."
    )

    def __init__(self, data: Any, suite: Suite) -> None:
        super().__init__(data, initial={"name": suite.name, "bot": suite.bot_id})
        self.suite = suite

    def clean_name(self) -> str:
        name = " ".join(self.cleaned_data["name"].splitlines())
        if Suite.objects.filter(name=name).exclude(pk=self.suite.pk).exists():
            raise forms.ValidationError("Another suite has this name.")
        return name


class CaseForm(SpecForm[CaseSettings]):
    spec_class = CaseSettings
    manual = "writing-tests#settings"

    name = forms.CharField(max_length=200, widget=forms.TextInput({"autofocus": True}))
    tags = forms.CharField(required=False, help_text="With commas between them.")
    retries = _retries("More attempts after a failure, each from the start in a new session.")
    repeat = forms.IntegerField(
        label="Times to play it",
        required=False,
        help_text="For a bot that varies. Each is a new conversation, and together they are one result.",
    )
    must_pass = forms.IntegerField(
        label="Times it must pass", required=False, help_text="Leave it empty for all of them."
    )
    keep_going = checkbox("Keep going after a turn that does not pass")
    slots = RowsField(
        noun="slot",
        names="seen-slots",
        label="Slots set before turn 1",
        help_text='2 is a number and true is a boolean. Write "2" in quotes for text.',
    )

    def fill(self, saved: CaseSettings) -> dict[str, Any]:
        slots = write_cells(saved.slots)
        return super().fill(saved) | {"tags": ", ".join(saved.tags), "slots": slots}

    def collect(self) -> dict[str, Any]:
        slots = read_cells(self.cleaned_data["slots"])
        is_untouched = self.saved and self.cleaned_data["tags"] == self.initial["tags"]
        tags = self.saved.tags if self.saved and is_untouched else split_tags(self.cleaned_data["tags"])
        return super().collect() | {"tags": tags, "slots": slots}


class MessageForm(SpecForm[TurnSettings]):
    spec_class = TurnSettings

    user = TypedText(error_messages={"required": "Type what the user says."})


class TurnSettingsForm(SpecForm[TurnSettings]):
    spec_class = TurnSettings
    manual = "writing-tests#a-turns-settings"
    tables = ("tool_results", "metadata")

    retries = _retries("More attempts after this turn fails. Each replays the conversation from its start.")

    tool_results = RowsField(
        noun="tool result",
        names="seen-tool_calls",
        label="Tool results in this turn",
        help_text="What a tool answers when the bot calls it, instead of the bot's usual stub. Text or JSON.",
    )
    metadata = RowsField(
        noun="value",
        label="Metadata sent with the message",
        help_text='For a Rasa bot. 2 is a number and true is a boolean. Write "2" in quotes for text.',
    )

    def __init__(self, data: Any, *, saved: TurnSettings, bot: Bot | None) -> None:
        super().__init__(data, saved=saved)
        if not (saved.tool_results or (bot and bot.spec.takes_tool_results)):
            del self.fields["tool_results"]
        if not (saved.metadata or (bot and bot.spec.takes_metadata)):
            del self.fields["metadata"]

    def fill(self, saved: TurnSettings) -> dict[str, Any]:
        return super().fill(saved) | {name: write_cells(getattr(saved, name)) for name in self.tables}

    def collect(self) -> dict[str, Any]:
        tables = {name: read_cells(self.cleaned_data.get(name, {})) for name in self.tables}
        return super().collect() | {"user": self.initial["user"], **tables}

from dataclasses import asdict
from datetime import time
from itertools import islice
from typing import Any

from django import forms
from django.db import transaction
from django.utils import timezone

from runs.choosing import tagged
from runs.models import Destination, Schedule
from runs.options import OptionsForm
from runs.schedules import times
from runs.schedules.firing import lock
from studio.bots.models import Bot
from studio.suites.forms import split_tags
from studio.suites.models import Suite

_EVERY = {"hourly": "Hourly", "daily": "Daily", "weekdays": "Weekdays", "weekly": "Weekly", "cron": "Custom (cron)"}
_NEEDS = {"hourly": ["minute"], "daily": ["at"], "weekdays": ["at"], "weekly": ["day", "at"], "cron": ["cron"]}
TIMES_SHOWN = 5


class TimingForm(forms.Form):
    """A valid one has `cron`, whichever way the times were given."""

    every = forms.ChoiceField(label="How often", choices=_EVERY.items(), initial="daily", widget=forms.RadioSelect)
    minute = forms.IntegerField(label="Minutes past the hour", min_value=0, max_value=59, initial=0)
    day = forms.ChoiceField(choices=times.DAYS.items())
    at = forms.TimeField(label="Time", initial=time(6), widget=forms.TimeInput({"type": "time"}, "%H:%M"))
    cron = forms.CharField(
        label="Cron expression",
        max_length=200,
        widget=forms.TextInput({"class": "mono", "spellcheck": "false"}),
        help_text="Minute, hour, day of month, month, day of week. “0 8,16 * * 1-5” is 08:00 and 16:00 on weekdays.",
    )
    time_zone = forms.CharField(widget=forms.TextInput({"list": "time-zones"}), help_text="Type a large city near you.")

    # A field that is hidden must not keep the browser from sending the form.
    use_required_attribute = False

    def __init__(self, data: Any, schedule: Schedule) -> None:
        saved = times.as_choices(schedule.cron) | {"cron": schedule.cron} if schedule.pk else {}
        super().__init__(data, initial=saved | {"time_zone": schedule.time_zone or "UTC"}, label_suffix="")

    def clean_cron(self) -> str:
        try:
            return times.checked_cron(self.cleaned_data["cron"])
        except ValueError as error:
            raise forms.ValidationError(str(error)) from None

    def clean_time_zone(self) -> str:
        typed = self.cleaned_data["time_zone"].replace(" ", "_").lower()
        zones = times.time_zones()
        found = [z for z in zones if z.lower() == typed] or [z for z in zones if z.lower().endswith(f"/{typed}")]
        if not found:
            raise forms.ValidationError("There is no such time zone. Choose one from the list, such as Europe/Oslo.")
        return found[0]

    def clean(self) -> None:
        for name in {"minute", "day", "at", "cron"}.difference(_NEEDS.get(self.cleaned_data.get("every", ""), [])):
            self.errors.pop(name, None)
        if not self.errors:
            self.cleaned_data["cron"] = times.as_cron(self.cleaned_data)

    @property
    def preview(self) -> dict[str, Any]:
        if not self.is_valid():
            return {"faults": [f"{self[name].label}: {errors[0]}" for name, errors in self.errors.items()]}
        cron, zone = self.cleaned_data["cron"], self.cleaned_data["time_zone"]
        coming = islice(times.times_after(cron, zone, timezone.now()), TIMES_SHOWN)
        return {"words": times.in_words(cron), "zone": zone, "coming": [times.local(at, zone) for at in coming]}


class ScheduleForm(OptionsForm):
    name = forms.CharField(max_length=200, required=False, help_text="Left empty, it is named after its suite and bot.")
    suite = forms.ModelChoiceField(Suite.objects.all(), empty_label="Choose a suite")
    bot = forms.ModelChoiceField(Bot.objects.all(), empty_label="Choose a bot")
    tags = forms.CharField(
        label="Only tests with these tags",
        required=False,
        max_length=2000,
        help_text="Any of them, with commas between. Empty means the whole suite.",
    )
    destinations = forms.ModelMultipleChoiceField(
        Destination.objects.all(),
        label="Send to",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="They hear when tests newly fail or cannot be checked, and when all pass again.",
    )

    def __init__(self, data: Any, schedule: Schedule) -> None:
        saved = {"name": schedule.name, "suite": schedule.suite_id, "bot": schedule.bot_id, **schedule.options}
        saved |= {"tags": ", ".join(schedule.tags), "destinations": schedule.pk and list(schedule.destinations.all())}
        super().__init__(data, initial=saved, label_suffix="")
        self.schedule, self.timing = schedule, TimingForm(data, schedule)
        self.fields["suite"].label_from_instance = lambda suite: suite.name  # type: ignore[attr-defined]
        self.fields["reuse"].label = "Reuse a model’s verdict on a conversation that it has judged before"
        self.fields["max_calls"].label = "Stop after this many model calls"
        self.fields["max_cost"].label = "Stop at this cost, in dollars"

    @property
    def option_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in OptionsForm.base_fields]

    @property
    def options_in_use(self) -> bool:
        return any(field.errors or field.value() for field in self.option_fields)

    def clean_tags(self) -> list[str]:
        is_untouched = self.cleaned_data["tags"] == self.initial["tags"]
        tags: list[str] = self.schedule.tags if is_untouched else split_tags(self.cleaned_data["tags"])
        if tags and (suite := self.cleaned_data.get("suite")) and (fault := tagged(suite, tags)[1].lack):
            raise forms.ValidationError(fault)
        return tags

    def is_valid(self) -> bool:
        return all([super().is_valid(), self.timing.is_valid()])

    @transaction.atomic
    def save(self, studio_address: str) -> Schedule:
        given, timing = self.cleaned_data, self.timing.cleaned_data
        # Read again under the lock, since a worker may have fired it meanwhile.
        schedule = Schedule.objects.get(pk=self.schedule.pk) if lock(self.schedule.pk or 0) else Schedule()
        is_paused = schedule.pk and not schedule.next_at
        if not is_paused and (schedule.cron, schedule.time_zone) != (timing["cron"], timing["time_zone"]):
            schedule.next_at = times.next_time(timing["cron"], timing["time_zone"], timezone.now())
        schedule.cron, schedule.time_zone = timing["cron"], timing["time_zone"]
        if schedule.suite_id != given["suite"].pk or schedule.bot_id != given["bot"].pk:
            # What failed elsewhere says nothing here. That it could not start is still to be taken back.
            schedule.standing = {"trouble": schedule.standing.get("trouble", "")}
        schedule.suite, schedule.bot, schedule.tags = given["suite"], given["bot"], given["tags"]
        schedule.name = given["name"] or f"{given['suite'].name} on {given['bot'].name}"[:200]
        schedule.options, schedule.studio_address = asdict(OptionsForm(self.data).options()), studio_address
        schedule.save()
        schedule.destinations.set(given["destinations"])
        return schedule

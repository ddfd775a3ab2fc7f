"""Finds what a request is about. Whatever sits in a deleted test or suite is gone with it."""

import json
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet, TextField
from django.db.models.functions import Cast
from django.shortcuts import get_object_or_404

from studio.bots.models import Bot, newest_bot
from studio.lib.placeholders import spelt
from studio.lib.searching import holding
from studio.lib.web import Request, number, word
from studio.suites.filling import Filling
from studio.suites.models import Case, Suite, Tag, Turn
from studio.suites.rows import cells_of


def live_cases() -> QuerySet[Case]:
    return Case.objects.filter(suite__deleted_at=None).select_related("suite")


def live_case(pk: int) -> Case:
    return get_object_or_404(live_cases(), pk=pk)


def lock_cases(**which: Any) -> None:
    """A writer locks the test before any part of it, as keeping its history does, or two could wait for each other."""
    list(Case.everything.select_for_update(no_key=True, of=["self"]).filter(**which).order_by("pk").values_list("pk"))


def live_turn(pk: int, *, even_deleted: bool = False) -> Turn:
    turns = Turn.everything if even_deleted else Turn.objects
    live = turns.filter(case__deleted_at=None, case__suite__deleted_at=None)
    return get_object_or_404(live.select_related("case__suite"), pk=pk)


def _with_value(cases: QuerySet[Case], text: str) -> list[int]:
    """The database narrows them down. It cannot tell a value from a key or an id."""
    written = cases.alias(written=Cast("settings", TextField())).filter(
        Q(written__contains='"rows":') | Q(written__contains='"variables":'),
        holding("written", json.dumps(text, ensure_ascii=False)[1:-1]),
    )
    return [
        pk
        for pk, settings in written.order_by().values_list("pk", "settings")
        if any(
            text.lower() in spelt(value).lower()
            for row in (settings.get("variables", {}), *settings.get("rows", ()))
            for value in cells_of(row).values()
        )
    ]


def matching(cases: QuerySet[Case], words: str) -> QuerySet[Case]:
    """Tests with each of the words in their name, a tag, a message, a simulated turn, a variable or a row."""
    among = cases
    for text in words.split()[:10]:
        tagged = Tag.objects.filter(holding("name", text), case=OuterRef("pk"))
        said = Turn.objects.alias(written=Cast("settings", TextField())).filter(
            holding("user", text) | (Q(simulator__isnull=False) & holding("written", text)), case=OuterRef("pk")
        )
        cases = cases.filter(holding("name", text) | Exists(tagged) | Exists(said) | Q(pk__in=_with_value(among, text)))
    return cases


def chosen_bot(request: Request, suite: Suite) -> Bot | None:
    """The bot that this person picked for the suite, or else the suite's own."""
    key, picked = f"bot for suite {suite.pk}", number(request, "bot")
    if picked and picked != request.session.get(key, suite.bot_id):
        request.session[key] = picked
    if picked:
        # Never another bot than the one on the screen.
        return Bot.objects.filter(pk=picked).first()
    return Bot.objects.filter(pk=request.session.get(key, 0)).first() or suite.bot or newest_bot()


def chosen_row(request: Request, case: Case) -> Filling:
    return case.filling(word(request, "row"))

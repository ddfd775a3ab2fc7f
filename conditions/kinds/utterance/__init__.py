"""Checks of the reply's text that need no model."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from typing import Annotated, Any, Self

from pydantic import AfterValidator, model_validator

from agents.sandbox import Sandbox
from conditions import patterns
from conditions.across import Reach
from conditions.messages import Ordinal, missing_message
from conditions.phrases import Phrase, code, notes
from conditions.scene import Scene
from conditions.spec import ConditionSpec
from conditions.verdicts import CannotAcceptError, Comparison, Verdict, holds
from studio.lib.conversation import Outcome, Reply
from studio.lib.placeholders import PATTERN, TEXT
from studio.lib.plain_text import plain
from studio.lib.spec import FieldError, Flag, Text
from studio.lib.text import normalise, quoted


def _not_empty(text: str) -> str:
    if not text:
        raise ValueError("It cannot be empty, since every reply would match.")
    return text


Needle = Annotated[Text, AfterValidator(_not_empty)]


class AboutText(ConditionSpec):
    @property
    def reach_at_end(self) -> Reach:
        """What must not be said must not be said anywhere."""
        return Reach.SOME if self.negate else Reach.LAST

    def absence(self, reply: Reply) -> Verdict | None:
        silence = "The bot said nothing: no text, image, button or payload."
        return Verdict(Outcome.FAILED, silence, final=True) if reply.is_silent else None


class Utterance(AboutText):
    ignore_case: Flag = False
    any_message: Flag = False
    message: Ordinal = None
    plain_text: Flag = False
    unsplit: Flag = False
    allow_silence: Flag = False

    @model_validator(mode="after")
    def _picks_messages_one_way(self) -> Self:
        if self.message and (self.any_message or self.unsplit):
            other = "try each message by itself" if self.any_message else "keep split messages whole"
            raise FieldError("message", f"A condition cannot look at one message and also {other}.")
        return self

    def texts(self, scene: Scene) -> list[str]:
        reply = scene.reply
        texts = reply.texts
        if self.unsplit and reply.unsplit_texts:
            texts = reply.unsplit_texts
        elif self.message or self.plain_text:
            texts = [sent.text for sent in reply.messages][(self.message or 1) - 1 : self.message]
        if self.plain_text:
            texts = list(map(plain, texts))
        return (texts or [""]) if self.any_message else ["\n".join(texts)]

    def flat(self, text: str) -> str:
        """For an expected text."""
        return plain(text) if self.plain_text else text

    def folded(self, text: str) -> str:
        # Only a regex has a use for the lines that part messages in plain text.
        return normalise(" ".join(text.split()) if self.plain_text else text, ignore_case=self.ignore_case)

    def absence(self, reply: Reply) -> Verdict | None:
        verdict = super().absence(reply) or missing_message(reply, self.message)
        return replace(verdict, outcome=Outcome.PASSED) if verdict and self.allow_silence else verdict

    @property
    def subject(self) -> str:
        return f"Message {self.message}" if self.message else "The reply"

    def says(self, verb: str, negated_verb: str, text: str) -> list[str | Phrase]:
        if self.any_message:
            opening = f"{self.either('Some', 'No')} message {verb}"
        else:
            opening = f"{self.subject if self.message else 'Reply'} {self.either(verb, negated_verb)}"
        switches = {
            "plain_text": self.plain_text,
            "with_all_its_paragraphs": self.unsplit,
            "or_no_reply": self.allow_silence,
        }
        return [opening, code(text), *notes(any_case=self.ignore_case, **switches)]


class Contains(Utterance):
    key = "contains"
    label = "Reply: contains"
    takes_variables = {"contains": TEXT}

    contains: Needle

    @model_validator(mode="after")
    def _leaves_something_to_find(self) -> Self:
        if not self.flat(self.contains):
            raise FieldError("contains", "Without its tags and spaces it is empty, so every reply would match.")
        return self

    def sentence(self) -> list[str | Phrase]:
        return self.says("contains", "does not contain", self.contains)

    async def check(self, scene: Scene) -> Verdict:
        if verdict := self.absence(scene.reply):
            return verdict
        needle, texts = self.folded(self.flat(self.contains)), self.texts(scene)
        if any(needle in self.folded(text) for text in texts):
            return holds(
                True, f"{self.subject} contains {quoted(self.contains)}.", quote=self.contains if self.negate else ""
            )
        message = f"{self.subject} does not contain {quoted(self.contains)}."
        seen = "\n".join(texts)
        if near := self._near_miss(scene.toolkit.masker.text(seen)):
            return holds(False, f"{message} The nearest is {quoted(near)}.", Comparison(self.contains, near))
        return holds(False, message, Comparison(self.contains, seen, alike=False))

    def _near_miss(self, text: str) -> str:
        """The stretch of the reply that differs only in case, spacing, punctuation or invisible characters."""
        wanted = "".join(c.casefold()[0] for c in normalise(self.contains) if c.isalnum())
        text = normalise(text)
        places = [index for index, c in enumerate(text) if c.isalnum()]
        start = "".join(text[index].casefold()[0] for index in places).find(wanted)
        return text[places[start] : places[start + len(wanted) - 1] + 1] if wanted and start >= 0 else ""


class Exact(Utterance):
    key = "exact"
    label = "Reply: exact"
    takes_variables = {"exact": TEXT}

    exact: Text
    trim: Flag = False

    def sentence(self) -> list[str | Phrase]:
        return [*self.says("is exactly", "is not exactly", self.exact), *notes(outer_spaces_ignored=self.trim)]

    def folded(self, text: str) -> str:
        return super().folded(text.strip() if self.trim else text)

    @property
    def takes_new_value(self) -> bool:
        return not self.negate

    def new_values(self, scenes: Sequence[Scene]) -> list[dict[str, Any]]:
        texts = [text.strip() if self.trim else text for scene in scenes for text in self.texts(scene) if text.strip()]
        if not texts:
            raise CannotAcceptError("The reply has no text now, so there is no new value.")
        likeness = [SequenceMatcher(None, self.exact.split(), text.split()).quick_ratio() for text in texts]
        best = max(likeness)
        return [{"exact": text} for text, alike in zip(texts, likeness, strict=True) if alike == best]

    def absence(self, reply: Reply) -> Verdict | None:
        return super().absence(reply) if self.exact or self.message else None

    async def check(self, scene: Scene) -> Verdict:
        if verdict := self.absence(scene.reply):
            return verdict
        texts = self.texts(scene)
        if self.folded(self.flat(self.exact)) in map(self.folded, texts):
            return holds(True, f"{self.subject} is {quoted(self.exact)}.")
        message = f"Expected {quoted(self.exact)}, and the bot said {', '.join(map(quoted, texts))}."
        if self.negate:
            message = f"{self.subject} is not {quoted(self.exact)}."
        return holds(False, message, *(Comparison(normalise(self.exact), normalise(text)) for text in texts))


class Regex(Utterance):
    key = "regex"
    label = "Reply: regex"
    explained = "A reply “matches” a search pattern (a regex), in which signs stand for any digit, any word and so on."
    takes_variables = {"regex": PATTERN}

    regex: Needle

    def sentence(self) -> list[str | Phrase]:
        return self.says("matches", "does not match", self.regex)

    async def verify(self, sandbox: Sandbox, agents: Mapping[Any, Any], *, saving: bool) -> None:
        await patterns.refuse_bad_pattern(sandbox, "regex", self.regex)

    async def check(self, scene: Scene) -> Verdict:
        if verdict := self.absence(scene.reply):
            return verdict
        texts = self.texts(scene)
        found = await patterns.search(scene.toolkit.sandbox, self.regex, texts, ignore_case=self.ignore_case)
        if found is None:
            comparison = Comparison(self.regex, "\n".join(texts), expected_type="regex", alike=False)
            return holds(False, f"Nothing in {self.subject.lower()} matches {self.regex}", comparison)
        # A match may be a piece of a secret, which masking would no longer recognise.
        is_safe = found in scene.toolkit.masker.text(scene.reply.text)
        return holds(True, f"{self.subject} matches {self.regex}", quote=found if self.negate and is_safe else "")

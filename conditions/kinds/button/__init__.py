from collections.abc import Mapping
from typing import Annotated, Any, Literal

from agents.sandbox import Sandbox
from agents.spec import AgentName, AgentSpec
from conditions import patterns
from conditions.messages import Ordinal, missing_message
from conditions.phrases import Phrase, code, notes
from conditions.scene import Scene
from conditions.spec import ConditionSpec
from conditions.values import listed, spelt
from conditions.verdicts import Comparison, Verdict, holds
from studio.lib import conversation
from studio.lib.conversation import Reply, Sight
from studio.lib.placeholders import PATTERN, TEXT, Use
from studio.lib.plain_text import plain
from studio.lib.spec import AS_TEXT, FilledText, Flag
from studio.lib.text import normalise, quoted
from studio.lib.words import in_words

OPENINGS = {"equals": "Button", "contains": "A button that contains", "regex": "A button that matches"}


class Button(ConditionSpec):
    key = "button"
    label = "Button"

    button: FilledText
    match: Annotated[Literal["equals", "contains", "regex"], AS_TEXT] = "equals"
    ignore_case: Flag = False
    plain_text: Flag = False
    # `button` may be found in the payload instead of the title.
    or_payload: Flag = False
    payload: FilledText | None = None
    # Among the buttons of its message.
    position: Ordinal = None
    message: Ordinal = None

    @property
    def uses(self) -> Mapping[str, Use]:
        return {"button": PATTERN if self.match == "regex" else TEXT, "payload": TEXT}

    @property
    def _places(self) -> list[str]:
        places = {"as button": self.position, "in message": self.message}
        return [f"{words} {number}" for words, number in places.items() if number]

    def sentence(self) -> list[str | Phrase]:
        payload: list[str | Phrase] = ["with payload", code(self.payload)] if self.payload else []
        return [
            OPENINGS[self.match],
            code(self.button),
            *payload,
            self.either("is offered", "is not offered"),
            *self._places,
            *notes(any_case=self.ignore_case, plain_text=self.plain_text, title_or_payload=self.or_payload),
        ]

    def sights(self, agents: Mapping[AgentName, AgentSpec]) -> list[Sight]:
        return ["buttons"]

    async def verify(self, sandbox: Sandbox, agents: Mapping[Any, Any], *, saving: bool) -> None:
        if self.match == "regex":
            await patterns.refuse_bad_pattern(sandbox, "button", self.button)

    def absence(self, reply: Reply) -> Verdict | None:
        return missing_message(reply, self.message)

    async def check(self, scene: Scene) -> Verdict:
        scene.reported("buttons")
        if verdict := self.absence(scene.reply):
            return verdict
        groups = scene.reply.button_groups(self.message)
        placed = [b for group in groups for n, b in enumerate(group, 1) if self.position in (None, n)]
        candidates = [button for button in placed if self.payload in (None, spelt(button["payload"]))]
        wanted = f"{'The button' if self.match == 'equals' else OPENINGS[self.match]} {quoted(self.button)}"
        wanted += f" with payload {quoted(self.payload)}" if self.payload else ""
        where = "".join(f" {place}" for place in self._places)
        if await self._is_among([text for button in candidates for text in self._texts(button)], scene):
            return holds(True, f"{wanted} was offered{where}.")
        shown = [self._shown(button) for group in groups for button in group]
        offered = Comparison(self.button, " | ".join(shown), actual_type="" if shown else "no buttons", alike=False)
        return holds(False, f"{wanted} was not offered{where}. Buttons: {listed(shown)}.", offered)

    def _texts(self, button: conversation.Button) -> list[str]:
        title = plain(button["title"]) if self.plain_text else button["title"]
        return [title, spelt(button["payload"])] if self.or_payload and button["payload"] is not None else [title]

    def _shown(self, button: conversation.Button) -> str:
        shows_payload = (self.payload or self.or_payload) and button["payload"] is not None
        return f"{button['title']} ({in_words(button['payload'])})" if shows_payload else button["title"]

    async def _is_among(self, texts: list[str], scene: Scene) -> bool:
        if self.match == "regex":
            sandbox = scene.toolkit.sandbox
            return await patterns.search(sandbox, self.button, texts, ignore_case=self.ignore_case) is not None
        wanted = normalise(self.button, ignore_case=self.ignore_case)
        folded = [normalise(text, ignore_case=self.ignore_case) for text in texts]
        return wanted in folded if self.match == "equals" else any(wanted in text for text in folded)

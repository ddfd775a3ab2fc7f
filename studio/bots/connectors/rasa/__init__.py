import re
from typing import Any
from urllib.parse import urlsplit, urlunsplit

from studio.bots.connectors.common.protocol import Advice, ProtocolBot, with_path
from studio.bots.connectors.common.reading import json_object, reading, typed
from studio.bots.connectors.http.contract import add_message
from studio.bots.connectors.rasa.domain import names_in_domain
from studio.bots.connectors.rasa.tracker import TURN_MARK, add_doings, events_of_turn
from studio.bots.line import Line
from studio.bots.spec import BotError, Session
from studio.lib.conversation import PARTS, Reply, Sight
from studio.lib.endpoints import Url
from studio.lib.spec import Flag
from studio.lib.text import parse_json

_WEBHOOK = re.compile(r"/webhooks/[^/]+/webhook$")
_NO_WEBHOOK = "Rasa has no REST channel there. Check the address, and that credentials.yml has the line “rest:”."
_WEBHOOK_ADVICE: Advice = {
    **dict.fromkeys((401, 403), "Something in front of Rasa wants credentials. Check the bot's secret headers."),
    **dict.fromkeys((404, 405), _NO_WEBHOOK),
}
_TRACKER_ADVICE: Advice = {
    **dict.fromkeys((401, 403), "Its tracker needs the token that Rasa was started with (--auth-token)."),
    404: "Its tracker cannot be read. Start Rasa with --enable-api, or switch off “Read the tracker”.",
    409: "Rasa has no trained model loaded.",
}
_DOMAIN_ADVICE: Advice = {
    **_TRACKER_ADVICE,
    **dict.fromkeys((401, 403), "Its domain needs the token that Rasa was started with (--auth-token)."),
    404: "Its domain cannot be read. Start Rasa with --enable-api, or enter the names instead.",
}


class RasaBot(ProtocolBot):
    key = "rasa"
    label = "Rasa"
    summary = "Rasa Open Source or Pro, with slots, actions, flows and intents from its tracker."
    key_place = "query:token"
    lists_names = True
    takes_metadata = True

    url: Url
    tracker: Flag = True
    # Only Rasa Pro has tools with arguments.
    pro: Flag = False

    @property
    def blind_spots(self) -> dict[Sight, str]:
        if not self.tracker:
            unread = {part: label for part, label in PARTS.items() if part != "buttons"}
            return {part: f"Rasa's {label} are in its tracker, which is not read." for part, label in unread.items()}
        return {} if self.pro else {"arguments": "Rasa's actions have no arguments. Check a slot instead."}

    async def send(self, message: str, session: Session, line: Line) -> Reply:
        if session.seeded_slots and not session.turns:
            await self._seed(session, line)
        # The sender is new for each session, so the turn's number is unique, and leaves nothing random in a slot.
        number = session.turns + 1
        request = {"sender": session.id, "message": message, "metadata": {**line.metadata, TURN_MARK: number}}
        answer = await self.ask(line, self._webhook_url, request, advice=_WEBHOOK_ADVICE)
        with reading(answer, line, "a list of Rasa messages"):
            reply = _read_messages(answer)
        if self.tracker:
            url = self._tracker_url(session, query="include_events=ALL")
            answer = await self.ask(line, url, advice=_TRACKER_ADVICE, is_timed=False)
            with reading(answer, line, "a Rasa tracker"):
                tracker = json_object(answer)
                events = events_of_turn(tracker["events"], number, message)
                opening = [] if session.turns else tracker["events"][: -len(events)]
                add_doings(reply, tracker["slots"], events, opening)
        elif reply.is_silent:
            raise BotError(
                "Rasa answered with no message. It does so when it stays silent and when it breaks, "
                "and without its tracker the two cannot be told apart."
            )
        return reply

    async def ask_for_names(self, line: Line) -> dict[str, list[str]]:
        answer = await self.ask(line, self._api_url("/domain"), advice=_DOMAIN_ADVICE)
        with reading(answer, line, "a Rasa domain"):
            return names_in_domain(json_object(answer))

    async def _seed(self, session: Session, line: Line) -> None:
        if not self.tracker:
            raise BotError("This test sets slots before its first turn, which needs “Read the tracker” switched on.")
        events = [{"event": "slot", "name": name, "value": value} for name, value in session.seeded_slots.items()]
        url = self._tracker_url(session, "/events")
        answer = await self.ask(line, url, events, advice=_TRACKER_ADVICE, is_timed=False)
        with reading(answer, line, "a Rasa tracker"):
            slots: dict[str, Any] = typed(dict, json_object(answer)["slots"])
        for name, value in session.seeded_slots.items():
            if name not in slots or (slots[name] is None and value is not None):
                raise BotError(f"Rasa ignored the slot {name}, which this test sets. Its slots: {', '.join(slots)}.")

    @property
    def _webhook_url(self) -> str:
        """The address may be the server's, or that of a channel's webhook."""
        parts = urlsplit(self.url)
        path = parts.path.rstrip("/")
        # Rasa's stream holds the same messages, in a form that gives no sign of being cut short.
        query = "&".join(pair for pair in parts.query.split("&") if not pair.startswith("stream="))
        path = path if _WEBHOOK.search(path) else f"{path}/webhooks/rest/webhook"
        return urlunsplit(parts._replace(path=path, query=query, fragment=""))

    def _tracker_url(self, session: Session, more: str = "", query: str = "") -> str:
        return self._api_url(f"/conversations/{session.id}/tracker{more}", query)

    def _api_url(self, path: str, query: str = "") -> str:
        root = _WEBHOOK.sub("", urlsplit(self._webhook_url).path)
        return with_path(self._webhook_url, f"{root}{path}", query)


def _read_messages(answer: str) -> Reply:
    reply = Reply(buttons=[])
    for message in typed(list, parse_json(answer)):
        if "attachment" in typed(dict, message):
            reply.payloads.append({"attachment": message.pop("attachment")})
            message.setdefault("buttons", [])
        if message.keys() - {"recipient_id"}:
            add_message(reply, message)
    return reply

"""A first mapping for an answer, from the names that bots tend to use."""

import re
from collections import defaultdict
from dataclasses import replace
from itertools import islice, pairwise
from typing import Any

from studio.bots.connectors.http.answers import is_end, piece_of
from studio.bots.connectors.http.mapping import AnswerMapping
from studio.bots.connectors.http.pointing import Pointer, kind_of
from studio.bots.connectors.http.reading import key_of
from studio.lib.json_paths import Location, Match, walk
from studio.lib.streams import StreamEnd, last_event

_MOST_VALUES = 3000
SESSION_NAME = re.compile(r"(session|conversation|conv|thread|chat|dialog(ue)?)(id|key|uuid|token)?$|^(sid|cid)$")
_PART_NAMES = {
    "tool_calls": re.compile(r"((tool|function)(call|use|invocation)s?|tools|calls|actions|tools?(used|called))"),
    "buttons": re.compile(r"buttons|quickreplies|suggestions|suggested(actions|replies)|options|chips"),
    "events": re.compile(r"events|intent"),
    "slots": re.compile(r"slots|state|context|variables|vars|entities|parameters|memory|sessionattributes|snapshot"),
}
_TOOL_KIND = re.compile(r"(tool|function)(call|use)?(start)?")
_REPLY_NAME = re.compile(
    r"repl(y|ies)|answer|response|text|content|message|output|delta|token|utterance|speech|say|chunk"
)
_NO_REPLY = re.compile(
    r"(id|type|event|role|status|model|object|reason|url|time|at|code|language)$|reasoning|thinking|thought|error"
)
_END_KIND = re.compile(r"(message|run|stream|response|workflow)?(done|end|stop|completed?|finish(ed)?)")


def plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


def _end_in(piece: Any) -> Location | None:
    """Where in the piece it says that the stream is over."""
    kind = kind_of(piece, True)
    data = piece.get("data", piece) if isinstance(piece, dict) else piece
    if (kind and _END_KIND.fullmatch(plain(kind[1]))) or data in ("[DONE]", "[END]"):
        return ()
    flags = (at for at, value in walk(piece) if value is True and len(at) < 3)
    return next((at for at in flags if plain(key_of(at)) in ("done", "final", "isfinal", "finished", "end")), None)


def likely_end() -> StreamEnd:
    return replace(last_event(lambda event: _end_in(piece_of(event)) is not None), is_guess=True)


def guess_mapping(
    answer: Any, answer_format: str, message: str, sent: str, wants_session: bool = False
) -> AnswerMapping:
    """`sent` is the text of the requests, which tells the bot's own session id from an echo of ours."""
    pointer = Pointer(answer, AnswerMapping(format=answer_format), message)
    mapping = pointer.mapping
    if answer_format == "text":
        return mapping
    # A stream's other parts tend to come after its text.
    shown = [*enumerate(answer)] if mapping.is_stream else []
    pieces = shown if len(shown) < 200 else shown[:100] + shown[-100:]
    every = (node for index, piece in pieces for node in walk(piece, (index,))) if pieces else walk(answer)
    free = _guess_parts(pointer, list(islice(every, _MOST_VALUES)))
    if mapping.is_stream and (end := _end_in(answer[-1])) is not None:
        pointer.choose("end", (len(answer) - 1, *end))
        if mapping.end and any(is_end(piece, mapping.end) for piece in answer[:-1]):
            mapping.end = None  # it ends a message, not the stream
    for location, value in free:
        name = plain(key_of(location))
        name = plain("".join(map(str, location[-2:]))) if name == "id" else name
        if SESSION_NAME.search(name) and type(value) in (str, int) and not mapping.session:
            if (wants_session or _is_in(key_of(location), sent)) and not _is_in(str(value), sent):
                pointer.choose("session", location)
        elif location in (("error",), ("errors",)):
            pointer.choose("error", location)
    _guess_replies(pointer, free)
    return mapping


def _is_in(word: str, text: str) -> bool:
    return bool(re.search(rf"(?<![\w-]){re.escape(word)}(?![\w-])", text))


def _guess_parts(pointer: Pointer, nodes: list[Match]) -> list[Match]:
    """Gives back the values that no part took."""
    free: list[Match] = []
    taken: Location | None = None
    for location, value in nodes:
        if taken is not None and location[: len(taken)] == taken:
            continue
        if part := _part_at(location, value, pointer):
            taken = location
            is_piece = pointer.mapping.format == "sse" and len(location) == 1
            is_new = location not in pointer.chosen(part)
            if is_new and (part == "tool_calls" or not getattr(pointer.mapping, part)):
                pointer.choose(part, (*location, "data") if is_piece else location)
        else:
            free.append(Match(location, value))
    return free


def _part_at(location: Location, value: Any, pointer: Pointer) -> str | None:
    if not location or value is None:
        return None
    if isinstance(location[-1], int):
        kind = kind_of(value, pointer.mapping.is_stream and len(location) == 1)
        is_result = kind and (kind[0][-1] == "role" or (kind[1] == "tool" and "content" in value))
        return "tool_calls" if kind and not is_result and _TOOL_KIND.fullmatch(plain(kind[1])) else None
    name = plain(location[-1])
    part = next((part for part, names in _PART_NAMES.items() if names.fullmatch(name)), None)
    if part == "slots":
        return part if isinstance(value, dict) and not _wraps_slots(value) else None
    if part == "buttons" or name == "events":
        return part if isinstance(value, list) else None
    return part if isinstance(value, dict | list) or name == "intent" else None


def _wraps_slots(value: dict[str, Any]) -> bool:
    """As "context" does in {"context": {"memory": {…}}} and in {"context": {"slots": {…}, "turn": 3}}."""
    inner = [
        key for key, item in value.items() if isinstance(item, dict) and _PART_NAMES["slots"].fullmatch(plain(key))
    ]
    return len(inner) == 1 and (len(value) == 1 or plain(inner[0]) == "slots")


def _guess_replies(pointer: Pointer, nodes: list[Match]) -> None:
    mapping = pointer.mapping
    texts: defaultdict[str, list[str]] = defaultdict(list)
    names: dict[str, str] = {}
    latest: dict[str, Location] = {}
    for location, value in nodes:
        name = plain(key_of(location))
        is_likely = _REPLY_NAME.search(name) and not name.endswith("id") and "reasoning" not in name
        is_echo = value == pointer.message and not is_likely
        if (
            isinstance(value, str)
            and value != mapping.end
            and not is_echo
            and (is_likely or not _NO_REPLY.search(name))
        ):
            path = pointer.path_to(location, "replies")
            if not re.search(r"=='(user'|human'|system'|tool|reasoning|thinking)", path, re.IGNORECASE):
                texts[path].append(value)
                latest[path] = latest.get(path, location) if value == pointer.message else location
                names[path] = name if is_likely else ""

    def likelihood(path: str) -> tuple[int, int, int]:
        text = "".join(texts[path])
        signs = [bool(names[path]), " " in text.strip(), text.strip() not in ("", pointer.message)]
        return sum(signs), len(texts[path]) if mapping.is_stream else 0, len(text)

    if texts:
        best = max(texts, key=likelihood)
        pointer.choose("replies", latest[best])
        said = list(filter(None, texts[best]))
        grows = len(set(said)) > 2 and all(later.startswith(text) for text, later in pairwise(said))
        if grows and mapping.is_stream and not mapping.user_messages:
            mapping.pieces = "last"

"""What is known of the OpenAI and Anthropic APIs, whether the model behind them is a judge or the bot under test."""

import contextlib
from enum import Enum, auto
from typing import Any
from urllib.parse import parse_qs, quote, urlsplit, urlunsplit

from studio.lib.http import Response
from studio.lib.text import parse_json

OPENAI_URL = "https://api.openai.com/v1"
ANTHROPIC_URL = "https://api.anthropic.com"
_AZURE_HOSTS = (".openai.azure.com", ".cognitiveservices.azure.com", ".services.ai.azure.com", ".openai.azure.us")


class Ending(Enum):
    FINISHED = auto()
    TOKEN_LIMIT = auto()
    CONTEXT_FULL = auto()
    REFUSED = auto()
    OTHER = auto()


OPENAI_ENDINGS = {
    **dict.fromkeys(["", "stop", "eos", "eos_token", "end_turn", "stop_sequence"], Ending.FINISHED),
    "length": Ending.TOKEN_LIMIT,
    "model_length": Ending.CONTEXT_FULL,
    "content_filter": Ending.REFUSED,
}
ANTHROPIC_ENDINGS = {
    **dict.fromkeys(["", "end_turn", "stop_sequence"], Ending.FINISHED),
    "max_tokens": Ending.TOKEN_LIMIT,
    "model_context_window_exceeded": Ending.CONTEXT_FULL,
    "refusal": Ending.REFUSED,
}


def is_azure(address: str) -> bool:
    parts = urlsplit(address)
    return "api-version" in parse_qs(parts.query) or (parts.hostname or "").endswith(_AZURE_HOSTS)


def chat_url(address: str, model: str, *, is_usual_model: bool = True) -> str:
    """The address may be a bare host, a base URL or the whole URL."""
    parts = urlsplit(address)
    path = parts.path.rstrip("/").removesuffix("/chat/completions")
    if "api-version" in parse_qs(parts.query):
        base, deployments, _ = (path or "/openai").partition("/deployments/")
        # Azure goes by the deployment in the path, and ignores the model in the body.
        if base.endswith("/openai") and not (deployments and is_usual_model):
            path = f"{base}/deployments/{quote(model, safe='')}"
    elif not parts.path.strip("/"):
        path = "/openai/v1" if is_azure(address) else "/v1"
    return urlunsplit(parts._replace(path=f"{path}/chat/completions", fragment=""))


def anthropic_root(path: str) -> str:
    """The path that /v1/messages goes after."""
    return path.rstrip("/").removesuffix("/v1/messages").removesuffix("/v1")


def text_of(blocks: Any) -> str:
    """Thinking blocks are not the answer."""
    return "".join(block["text"] for block in blocks if block["type"] == "text")


def complaint(response: Response) -> tuple[int, str]:
    """The status and message of an error, in any of the shapes that servers give it."""
    status = response.status
    found: Any = response.text
    with contextlib.suppress(ValueError):
        found = parse_json(found)
    if isinstance(found, list) and found:
        found = found[0]
    while isinstance(found, dict):
        # A gateway that has already sent 200 gives the real status in the body.
        if status == 200 and found.get("code") in range(400, 600):
            status = found["code"]
        found = found.get("message") or found.get("error") or found.get("detail")
    return status, found if isinstance(found, str) else response.text

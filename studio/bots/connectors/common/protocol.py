"""A bot that speaks a known protocol: its key, its headers, and requests whose refusals can be explained."""

import json
from collections.abc import Mapping
from typing import Any, ClassVar
from urllib.parse import urlsplit, urlunsplit

from studio.bots.connectors.common.headers import BotWithHeaders
from studio.bots.line import ONE_USE, Line
from studio.bots.spec import BotError
from studio.lib.endpoints import Secrets, merge_headers, secret_headers
from studio.lib.model_apis import complaint
from studio.lib.spec import Name
from studio.lib.streams import StreamEnd

JSON = "application/json"
EVENT_STREAM = "text/event-stream"
# What to do about a refusal, by its status.
Advice = Mapping[int, str]
CHECK_THE_KEY: Advice = dict.fromkeys((401, 403), "It did not accept the credentials. Check its API key.")


class ProtocolBot(BotWithHeaders):
    # The name of the `api_key_env` variable's value among the secrets.
    key_place: ClassVar[str] = "api_key"
    # Where the key goes when a gateway has taken Authorization for itself.
    other_key_header: ClassVar[str] = "x-api-key"

    # For servers that leave a stream open after its last event.
    stream_end: ClassVar[StreamEnd | None] = None

    api_key_env: Name | None = None

    @property
    def secret_variables(self) -> dict[str, str]:
        return super().secret_variables | ({self.key_place: self.api_key_env} if self.api_key_env else {})

    @property
    def takes_bearer_key(self) -> bool:
        return True

    @property
    def protocol_headers(self) -> dict[str, str]:
        return {}

    async def ask(
        self, line: Line, url: str, data: Any = None, *, advice: Advice, accept: str = JSON, is_timed: bool = True
    ) -> str:
        """POSTs `data`, or GETs if there is none. Only timed requests count as the bot's reply time."""
        usual = {"Accept": accept, **({} if data is None else {"Content-Type": JSON}), **self.protocol_headers}
        if accept == EVENT_STREAM:
            usual |= ONE_USE
        method, body = ("GET", None) if data is None else ("POST", json.dumps(data, ensure_ascii=False))
        seconds = line.seconds

        async def sign() -> dict[str, str]:
            return self._key_header(line.client.secrets)

        try:
            headers = merge_headers(usual, self.headers)
            response = await line.request(method, url, headers, body, until=self.stream_end, sign=sign)
        except BotError as error:
            if error.response is None or error.response.status in (*range(400), 407):
                raise
            status, said = complaint(error.response)
            sentences = [f"The bot answered {status}.", advice.get(status), f"It said: {line.excerpt(said)}"]
            raise BotError(" ".join(filter(None, sentences)), unreachable=error.unreachable) from None
        if not is_timed:
            line.seconds = seconds
        return response.text

    def _key_header(self, secrets: Secrets) -> dict[str, str]:
        if not (key := secrets.get("api_key")):
            return {}
        if self.takes_bearer_key and "authorization" not in map(str.lower, secret_headers(secrets)):
            return {"Authorization": f"Bearer {key}"}
        return {self.other_key_header: key}


def with_path(url: str, path: str, query: str = "") -> str:
    parts = urlsplit(url)
    return urlunsplit(parts._replace(path=path, query="&".join(filter(None, [parts.query, query])), fragment=""))

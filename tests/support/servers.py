"""Real HTTP servers on loopback, which play the far end of the wire."""

import inspect
import json
from dataclasses import dataclass

from aiohttp import web

from studio.lib.loop import wait_for


@dataclass
class Received:
    method: str
    path: str
    query: dict
    headers: dict
    body: bytes
    raw: web.BaseRequest

    @property
    def json(self):
        return json.loads(self.body)


class Server:
    """Answers with `handler(received)`: JSON data or an aiohttp response. The handler may be async."""

    def __init__(self, handler, port=0, ssl_context=None):
        self.handler = handler
        self.received = []
        self.in_flight = self.peak = 0
        wait_for(self._start(port, ssl_context))

    async def _start(self, port, ssl_context):
        self._runner = web.ServerRunner(web.Server(self._handle, access_log=None), shutdown_timeout=0.05)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", port, ssl_context=ssl_context).start()
        self.port = self._runner.addresses[0][1]
        self.url = f"http{'s' if ssl_context else ''}://127.0.0.1:{self.port}"

    async def _handle(self, request):
        body = await request.content.read()
        received = Received(request.method, request.path, dict(request.query), request.headers, body, request)
        self.received.append(received)
        self.in_flight += 1
        self.peak = max(self.peak, self.in_flight)
        try:
            answer = self.handler(received)
            answer = await answer if inspect.isawaitable(answer) else answer
        finally:
            self.in_flight -= 1
        return answer if isinstance(answer, web.StreamResponse) else web.json_response(answer)

    def stop(self):
        wait_for(self._runner.cleanup())

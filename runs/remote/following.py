"""Starts a run on a studio, and follows it to its end."""

import math
import signal
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from runs.remote.client import Client, ServerError
from runs.terminal import progress_bar

# GitHub Actions kills a cancelled job's command 10 s after the first signal.
_SECONDS_TO_CANCEL = 7
_FIRST_PAUSE, _LONGEST_PAUSE = 0.05, 0.5


class RemoteRun:
    def __init__(self, client: Client, tell: Callable[[str], None]) -> None:
        self._client, self._tell = client, tell
        self._is_interrupted = False
        self._state: dict[str, Any] = {}

    @property
    def outcome(self) -> str:
        return str(self._state["outcome"])

    @property
    def link(self) -> str:
        return str(self._state["url"])

    @property
    def _path(self) -> str:
        return f"runs/{self._state['id']}"

    @contextmanager
    def catching_signals(self) -> Iterator[None]:
        """Ctrl-C or SIGTERM cancels the run and keeps what is finished. Ctrl-C again stops waiting for the studio."""

        def interrupt(number: int, _: object) -> None:
            if not self._is_interrupted:
                self._client.deadline = time.monotonic() + _SECONDS_TO_CANCEL
            elif number == signal.SIGINT:
                self._client.deadline = 0
            self._is_interrupted = True

        handlers = {number: signal.signal(number, interrupt) for number in (signal.SIGINT, signal.SIGTERM)}
        try:
            yield
        finally:
            for number, handler in handlers.items():
                signal.signal(number, handler)

    def start(self, order: dict[str, Any]) -> None:
        try:
            # With the same key, the studio answers a repeated request with the run that the first one started.
            self._ask("POST", "runs", order, {"Idempotency-Key": uuid.uuid4().hex})
        except ServerError as error:
            if error.is_unsure:
                raise ServerError(f"{error} The run may have started: see {self._client.url}/runs/") from None
            raise

    def wait(self) -> None:
        try:
            with progress_bar(self._state["total"]) as show:
                for _ in self._while_it_goes():
                    if show:
                        show(self._state["passed"], self._state["failed"], self._state["errors"])
            if not self._state["finished"]:
                self._ask("POST", f"{self._path}/cancel")
        except ServerError as error:
            raise ServerError(f"{error} The run may still be going: {self.link}") from None
        # The run has ended, so its reports may take their time.
        self._client.deadline = math.inf

    def summary(self) -> str:
        return self._client.file(f"{self._path}/summary").decode(errors="replace")

    def report(self, kind: str) -> bytes:
        return self._client.file(f"{self._path}/reports/{kind}")

    def _ask(self, *request: Any) -> None:
        state = self._client.data(*request)
        if not isinstance(state, dict) or not {"id", "url", "outcome", "finished", "has_worker"} <= state.keys():
            raise ServerError("The server's answer is not that of a Turnproof studio. Check --server.")
        self._state = state

    def _while_it_goes(self) -> Iterator[None]:
        pause, patience, idle_since = _FIRST_PAUSE, self._client.patience, None
        while not self._state["finished"] and not self._is_interrupted:
            if self._state["has_worker"]:
                idle_since = None
            elif idle_since is None:
                idle_since = time.monotonic()
                self._tell(f"No worker is running on the studio. Waiting up to {patience:g} s for one.")
            elif time.monotonic() - idle_since >= patience:
                self._tell("No worker came, so the run is cancelled. Start one there with `turnproof worker`.")
                return
            yield
            time.sleep(pause)
            pause = min(pause * 1.5, _LONGEST_PAUSE)
            self._ask("GET", self._path)

import os
import signal
import threading
import time

STARTED_BY_SERVE = "TURNPROOF_SERVE_PID"


def leave_with_serve() -> None:
    """A process that `serve` started stops when it is gone, even if it was killed and could not say so."""
    if STARTED_BY_SERVE not in os.environ:
        return
    parent = int(os.environ[STARTED_BY_SERVE])

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(5)
        os._exit(1)

    threading.Thread(target=watch, name="parent-watch", daemon=True).start()

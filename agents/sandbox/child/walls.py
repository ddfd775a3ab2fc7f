"""Locks the current process for good. Import everything first: afterwards no file can be opened."""

import contextlib
import os
import resource
import time

from . import seccomp

_NOBODY = 65534


def forget_surroundings() -> None:
    """Drops the environment, and the server's log, which a helper keeps only to report a failed start."""
    os.environ.clear()
    # The C library would otherwise look for the machine's time zone file, which it may not open.
    os.putenv("TZ", "UTC0")
    time.tzset()
    os.chdir("/")
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 2)
    os.close(nowhere)


def _limit(kind: int, value: int) -> bool:
    try:
        ceiling = resource.getrlimit(kind)[1]
        value = value if ceiling == resource.RLIM_INFINITY else min(value, ceiling)
        resource.setrlimit(kind, (value, value))
    except (ValueError, OSError):
        # macOS refuses a limit on address space.
        return False
    return True


def lock(megabytes: int, *, cpu_seconds: int | None = None, parent: int | None = None) -> dict[str, bool]:
    """Says which of the walls that depend on the system are up. With `parent`, the process dies when that one does."""
    if os.geteuid() == 0:
        # Root ignores the limit on processes, and could lift the others.
        with contextlib.suppress(OSError):
            os.setgroups([])
            os.setgid(_NOBODY)
            os.setuid(_NOBODY)
    if parent:
        # After the change of user, which would cancel it.
        seccomp.die_with_parent()
        if os.getppid() != parent:
            os._exit(1)
    for kind in (resource.RLIMIT_CORE, resource.RLIMIT_FSIZE, resource.RLIMIT_NOFILE, resource.RLIMIT_NPROC):
        _limit(kind, 0)
    if cpu_seconds:
        _limit(resource.RLIMIT_CPU, cpu_seconds)
    return {"memory": _limit(resource.RLIMIT_AS, megabytes << 20), "seccomp": seccomp.install()}

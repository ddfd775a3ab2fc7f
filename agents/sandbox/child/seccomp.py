"""Has Linux refuse every system call that computing does not need."""

import ctypes
import errno
import os
import signal
import struct
import sys

# Each call's number on x86_64 and on aarch64. None of them opens, connects, starts or signals anything.
ALLOWED_CALLS = {
    "read": (0, 63),
    "write": (1, 64),
    "close": (3, 57),
    "mmap": (9, 222),
    "mprotect": (10, 226),
    "munmap": (11, 215),
    "brk": (12, 214),
    "rt_sigprocmask": (14, 135),
    "rt_sigreturn": (15, 139),
    "mremap": (25, 216),
    "setitimer": (38, 103),
    "getpid": (39, 172),
    "exit": (60, 93),
    "gettimeofday": (96, 169),
    "futex": (202, 98),
    "restart_syscall": (219, 128),
    "clock_gettime": (228, 113),
    "clock_nanosleep": (230, 115),
    "exit_group": (231, 94),
    "getrandom": (318, 278),
}
# The column above, and the kernel's AUDIT_ARCH value.
_MACHINES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}

_LOAD, _JUMP_IF_EQUAL, _RETURN = 0x20, 0x15, 0x06
_CALL_OFFSET, _ARCHITECTURE_OFFSET = 0, 4
_KILL, _REFUSE, _ALLOW = 0x80000000, 0x00050000 | errno.EPERM, 0x7FFF0000
_SET_PARENT_DEATH_SIGNAL, _SET_DUMPABLE, _SET_SECCOMP, _SET_NO_NEW_PRIVILEGES = 1, 4, 22, 38
_FILTER_MODE = 2
_INSTRUCTION = struct.Struct("HBBI")


class _Program(ctypes.Structure):
    _fields_ = [("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p)]


def _program() -> _Program | None:
    if sys.maxsize < 2**32 or os.uname().machine not in _MACHINES:
        return None
    column, architecture = _MACHINES[os.uname().machine]
    numbers = [pair[column] for pair in ALLOWED_CALLS.values()]
    instructions = [
        (_LOAD, 0, 0, _ARCHITECTURE_OFFSET),
        (_JUMP_IF_EQUAL, 1, 0, architecture),
        (_RETURN, 0, 0, _KILL),
        (_LOAD, 0, 0, _CALL_OFFSET),
        *((_JUMP_IF_EQUAL, len(numbers) - place, 0, number) for place, number in enumerate(numbers)),
        (_RETURN, 0, 0, _REFUSE),
        (_RETURN, 0, 0, _ALLOW),
    ]
    return _Program(len(instructions), b"".join(_INSTRUCTION.pack(*instruction) for instruction in instructions))


# Made once in the helper, so that a fork does not pay for them.
_PROGRAM = _program()
_PRCTL = ctypes.CDLL(None).prctl if sys.platform == "linux" else None


def _prctl(option: int, first: int, second: int = 0) -> bool:
    return _PRCTL is not None and _PRCTL(option, *map(ctypes.c_ulong, (first, second, 0, 0))) == 0


def die_with_parent() -> None:
    _prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)


def install() -> bool:
    """Whether the filter is now in force. It cannot be lifted."""
    # A core dump that goes to a program ignores the limit on its size.
    _prctl(_SET_DUMPABLE, 0)
    return (
        _PROGRAM is not None
        and _prctl(_SET_NO_NEW_PRIVILEGES, 1)
        and _prctl(_SET_SECCOMP, _FILTER_MODE, ctypes.addressof(_PROGRAM))
    )

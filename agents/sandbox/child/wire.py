"""Messages between the application and its helpers: a length, then a JSON object."""

import json
import os
import struct

HEADER = struct.Struct("!I")
MAX_SCRIPT_MESSAGE_BYTES = 4_000_000

# To the forker: what to do, and to which fork.
ORDER = struct.Struct("!cQ")
FORK, KILL = b"F", b"K"


def encode(message: object) -> bytes:
    body = json.dumps(message).encode()
    return HEADER.pack(len(body)) + body


def write(descriptor: int, data: bytes) -> None:
    rest = memoryview(data)
    while rest:
        rest = rest[os.write(descriptor, rest) :]


def read(descriptor: int) -> bytearray:
    """The next message's JSON. EOFError when the application has gone."""
    (size,) = HEADER.unpack(_read_exactly(descriptor, HEADER.size))
    return _read_exactly(descriptor, size)


def _read_exactly(descriptor: int, size: int) -> bytearray:
    data = bytearray()
    while len(data) < size:
        if not (chunk := os.read(descriptor, min(size - len(data), 1 << 18))):
            raise EOFError
        data += chunk
    return data

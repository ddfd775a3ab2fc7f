"""Limits and names that both sides know."""

WORKER_SECONDS = 1
WORKER_MEGABYTES = 256
MAX_RENDERED_CHARACTERS = 200_000
# A worker's exit status.
OUT_OF_MEMORY = 12

MODULES = (
    "base64",
    "bisect",
    "calendar",
    "collections",
    "collections.abc",
    "copy",
    "csv",
    "datetime",
    "decimal",
    "difflib",
    "enum",
    "fnmatch",
    "fractions",
    "functools",
    "hashlib",
    "heapq",
    "html",
    "io",
    "itertools",
    "json",
    "math",
    "operator",
    "pprint",
    "random",
    "re",
    "statistics",
    "string",
    "textwrap",
    "time",
    "typing",
    "unicodedata",
    "urllib.parse",
    "uuid",
    "zoneinfo",
)

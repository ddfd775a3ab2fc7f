"""What scripts import: copies that hold a module's public names, and none of the modules that it imports itself."""

import contextlib
import functools
import importlib
import io
import sys
import zoneinfo
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from . import records
from .catalogue import MODULES
from .guards import guarded_getattr

FACADES: dict[str, ModuleType] = {}

# Left out are names that read attributes or run code given as text, or that reach for the system.
_ONLY = {
    "ast": "literal_eval",
    "contextlib": "nullcontext suppress",
    "dataclasses": "MISSING FrozenInstanceError asdict astuple is_dataclass",
    "enum": "Enum Flag IntEnum IntFlag StrEnum auto unique",
    "functools": "cache cached_property cmp_to_key lru_cache partial reduce total_ordering",
    "io": "BytesIO StringIO",
    "json.decoder": "JSONDecodeError",
    "time": "gmtime localtime mktime monotonic perf_counter sleep strftime strptime struct_time time time_ns",
    "types": "SimpleNamespace",
    "typing": "Any Callable ClassVar Collection Counter DefaultDict Deque Dict Final FrozenSet Generator Iterable"
    " Iterator List Literal Mapping Match NamedTuple NoReturn Optional Pattern Sequence Set Tuple TYPE_CHECKING"
    " TypedDict TypeVar Union cast",
    "uuid": "NAMESPACE_DNS NAMESPACE_URL UUID uuid3 uuid4 uuid5",
    "xml.etree.ElementTree": "Element ParseError fromstring tostring",
    "zoneinfo": "ZoneInfoNotFoundError",
}
_WITHOUT = {"collections": {"UserString"}, "operator": {"attrgetter", "methodcaller"}, "string": {"Formatter"}}
_CODECS = "ascii cp1252 idna latin_1 punycode raw_unicode_escape unicode_escape utf_16 utf_16_be utf_16_le utf_8_sig"
_IMPORTED_ON_FIRST_USE = (
    *("_pylong", "_strptime", "contextvars", "copyreg", "locale", "warnings", "weakref", "zoneinfo._common"),
    *(f"encodings.{codec}" for codec in _CODECS.split()),
)
_ZONES: dict[str, bytes] = {}


def _attrgetter(*paths: str) -> Callable[[Any], Any]:
    def get(owner: Any) -> Any:
        values = tuple(functools.reduce(guarded_getattr, path.split("."), owner) for path in paths)
        return values if len(values) > 1 else values[0]

    return get


def _methodcaller(name: str, /, *arguments: Any, **options: Any) -> Callable[[Any], Any]:
    return lambda owner: guarded_getattr(owner, name)(*arguments, **options)


def _wraps(wrapped: Any) -> Callable[[Any], Any]:
    return lambda wrapper: functools.update_wrapper(wrapper, wrapped, ("__name__", "__doc__"), ())


@functools.cache
def _zone(key: str) -> zoneinfo.ZoneInfo:
    if key not in _ZONES:
        raise zoneinfo.ZoneInfoNotFoundError(f"the time zone {key}")
    return zoneinfo.ZoneInfo.from_file(io.BytesIO(_ZONES[key]), key)


def _read_zones() -> None:
    root = next((path for path in map(Path, zoneinfo.TZPATH) if path.is_dir()), None)
    if root:
        regions = [path for path in root.iterdir() if path.name[0].isupper()]
        for path in (path for region in regions for path in (region, *region.rglob("*"))):
            with contextlib.suppress(OSError):
                _ZONES[str(path.relative_to(root))] = path.read_bytes()


_REPLACED: dict[str, dict[str, Any]] = {
    "dataclasses": records.NAMES,
    "functools": {"wraps": _wraps},
    "operator": {"attrgetter": _attrgetter, "methodcaller": _methodcaller},
    "zoneinfo": {"ZoneInfo": _zone},
}


def load() -> None:
    for name in _IMPORTED_ON_FIRST_USE:
        # Which of them exist depends on the version of Python.
        with contextlib.suppress(ImportError):
            importlib.import_module(name)
    _read_zones()
    for name in MODULES:
        real = importlib.import_module(name)
        public = _ONLY[name].split() if name in _ONLY else getattr(real, "__all__", dir(real))
        facade = FACADES.setdefault(name, ModuleType(name))
        for member in set(public) - _WITHOUT.get(name, set()):
            if not member.startswith("_") and not isinstance(value := getattr(real, member), ModuleType):
                setattr(facade, member, value)
        vars(facade).update(_REPLACED.get(name, {}))
        while "." in name:
            package, _, child = name.rpartition(".")
            setattr(FACADES.setdefault(package, ModuleType(package)), child, FACADES[name])
            name = package


def offered(module: str) -> list[str]:
    return [name for name in vars(FACADES[module]) if not name.startswith("_")]


def import_facade(name: str, _globals: Any = None, _locals: Any = None, members: Any = (), _level: int = 0) -> Any:
    if name in FACADES:
        return FACADES[name if members else name.partition(".")[0]]
    # The policy refused a script's other imports, so this is C code, which takes its module from sys.modules.
    if name not in sys.modules:
        importlib.import_module(name)
    return None

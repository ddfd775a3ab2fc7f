"""The least change to a tool condition's arguments that makes a call match them."""

from typing import Any

from conditions.values import MISSING, differences
from conditions.verdicts import CannotAcceptError


def renewed(expected: Any, actual: Any, *, more_keys: bool, path: str = "") -> Any:
    """What matches stays as it was typed, and no key is added that did not have to be there."""
    if not any(differences(expected, actual, more_keys=more_keys)):
        return expected
    if actual is MISSING or actual is None or (more_keys and actual == {} and not isinstance(expected, dict)):
        raise CannotAcceptError(f"The call has no value for {path} now. Leaving it out would check less.")
    if isinstance(expected, dict) and isinstance(actual, dict):
        kept = {
            key: renewed(value, actual.get(key, MISSING), more_keys=more_keys, path=f"{path}.{key}" if path else key)
            for key, value in expected.items()
            if more_keys or key in actual
        }
        return kept if more_keys else actual | kept
    if isinstance(expected, list) and isinstance(actual, list) and len(expected) == len(actual):
        pairs = enumerate(zip(expected, actual, strict=True))
        return [renewed(old, new, more_keys=more_keys, path=f"{path}[{index}]") for index, (old, new) in pairs]
    return actual

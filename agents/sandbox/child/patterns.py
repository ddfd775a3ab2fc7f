"""The helper for regular expressions."""

import re
import unicodedata  # noqa: F401  (`re` imports it on meeting \N{...}, when it no longer could)
import warnings  # noqa: F401  (likewise on meeting [[a])

from .worker import InputError, serve


def search(pattern: str, texts: list[str], ignore_case: bool) -> str | None:
    try:
        compiled = re.compile(pattern, re.IGNORECASE if ignore_case else 0)
    except RecursionError:
        raise InputError("The pattern has too many brackets inside each other.") from None
    except (re.error, OverflowError, ValueError) as error:
        raise InputError(f"The pattern is not a valid regular expression: {error}.") from None
    for text in texts:
        if found := compiled.search(text):
            return found[0]
    return None


def main() -> None:
    serve(search=search)

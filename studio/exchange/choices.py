"""What a person may say about how files are to be read."""

from collections.abc import Mapping
from dataclasses import dataclass, field

REPLY_CHECKS = {
    "exact": "The bot must say exactly the same",
    "meaning": "The bot must say something that means the same (a model judges)",
    "none": "Keep only the user’s messages",
}


@dataclass(frozen=True)
class Choices:
    # What a spreadsheet's column holds, by its name or as "#3".
    columns: Mapping[str, str] = field(default_factory=dict)
    header_line: int | None = None
    sheet: str = ""
    # What becomes of a transcript's replies: a key of REPLY_CHECKS.
    replies: str = "exact"


def read_column(text: str) -> tuple[str, str]:
    """Raises ValueError."""
    name, _, use = text.rpartition("=")
    if not name.strip():
        raise ValueError("Write it as NAME=USE, such as Question=user.")
    return name, use.strip()

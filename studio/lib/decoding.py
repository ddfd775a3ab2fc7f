"""Bytes to text, for files that people saved in whatever encoding their program uses."""

import re

# Those that are told apart and offered. A person may name any other that Python knows.
ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "utf-16": "Unicode (UTF-16)",
    "cp1252": "Western European (Windows)",
    "mac-roman": "Western European (Mac)",
    "cp1250": "Central European (Windows)",
    "cp1251": "Cyrillic (Windows)",
    "cp1253": "Greek (Windows)",
    "cp1254": "Turkish (Windows)",
    "cp1255": "Hebrew (Windows)",
    "cp1256": "Arabic (Windows)",
    "cp1257": "Baltic (Windows)",
    "cp874": "Thai (Windows)",
    "cp932": "Japanese (Shift JIS)",
    "cp949": "Korean (Windows)",
    "gb18030": "Simplified Chinese (GB)",
    "big5hkscs": "Traditional Chinese (Big5)",
}
_MORE_UNICODE = ("utf-8-sig", "utf-16-le", "utf-16-be", "utf-32")


def encoding_of(content: bytes) -> str:
    import chardet

    likely = [*ENCODINGS, *_MORE_UNICODE]
    found = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=likely, compat_names=False)
    return found["encoding"] or "utf-8"


def about_guess(name: str, encoding: str, text: str) -> str:
    """A few letters tell a detector little, so this shows the words that a wrong guess would have spoilt."""
    words: dict[str, None] = {}
    for found in re.finditer(r"[^\s,;|\"]{1,30}", text):
        if not found[0].isascii():
            words[found[0]] = None
            if len(words) == 6:
                break
    return f"{name} is not UTF-8. By a guess it is read as {ENCODINGS.get(encoding, encoding)}: “{' '.join(words)}”."

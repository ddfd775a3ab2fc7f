"""Splits a command into words as bash or cmd would. Nothing is run and nothing is expanded."""

import re

_BASH = re.compile(
    r"""(?P<gap>\s+) | (?P<joined>[\\`][ \t]*\n) | '(?P<single>[^']*)' | \$'(?P<ansi>(?:[^'\\]|\\.)*+)'
    | "(?P<double>(?:[^"\\]|\\.)*+)" | \\(?P<escaped>.) | (?P<stop>[|;>]|&&) | (?P<bare>[^'"])""",
    re.VERBOSE | re.DOTALL,
)
_CMD = re.compile(r'(?P<gap>\s+)|"(?P<quoted>(?:[^"\\]|\\.|"")*+)"|(?P<stop>[|>]|&(?=[\s&]))|(?P<bare>[^"])', re.DOTALL)
# Carets, or JSON with its quotation marks doubled, as older versions of Firefox write it on one line.
_IS_CMD = re.compile(r"""[^']*?\s(\^("|[ \t]*\n)|"\[?\{""\w)""")
_EXPANSION = re.compile(r"\$(?:\w*[A-Za-z_]\w*|[({])|`")
_ANSI = re.compile(r"\\(x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{1,4}|U[0-9a-fA-F]{1,8}|[0-7]{1,3}|.)", re.DOTALL)
_LETTERS = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f", "\\": "\\", "'": "'", '"': '"'}


def split_words(command: str) -> list[str]:
    """Up to the end of the first command, so that `| jq` does no harm."""
    is_cmd = bool(_IS_CMD.match(command))
    if is_cmd:
        command = _without_carets(command)
    words: list[str] = []
    position, is_new = 0, True
    while position < len(command):
        found = (_CMD if is_cmd else _BASH).match(command, position)
        if found is None:
            raise ValueError("A quotation mark is never closed. Copy the whole command.")
        kind, position = found.lastgroup or "", found.end()
        if kind == "stop":
            break
        if kind == "bare" and not is_cmd and _EXPANSION.match(command, found.start()):
            raise _needs_a_shell()
        if kind == "gap":
            is_new = True
        elif kind != "joined":
            words += [""] if is_new else []
            words[-1] += _unquoted(kind, found[kind])
            is_new = False
    return words


def _without_carets(command: str) -> str:
    def plain(found: re.Match[str]) -> str:
        return found["quoted"] or found["kept"] or ("\n" if found["break"] else "")

    return re.sub(r'\^(?P<break>\n\n)|\^[ \t]*\n|\^(?P<kept>.)|(?P<quoted>"(?:[^"\\]|\\.)*+")', plain, command)


def _needs_a_shell() -> ValueError:
    return ValueError("It uses a shell variable or another command. Nothing is run here: put the value in its place.")


def _unquoted(kind: str, text: str) -> str:
    if kind == "quoted":
        return re.sub(r'\\(["\\])|"(")', lambda found: found[1] or found[2], text)
    if kind == "double":
        if _EXPANSION.search(re.sub(r"\\.|\$\d", "", text)):
            raise _needs_a_shell()
        return re.sub(r'\\(?:([$`"\\])|\n)', lambda found: found[1] or "", text)
    if kind == "ansi":
        # Browsers write a character beyond U+FFFF as two halves.
        return _ANSI.sub(_character, text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text


def _character(found: re.Match[str]) -> str:
    code = found[1]
    if code[0] in "xuU" and len(code) > 1:
        return chr(min(int(code[1:], 16), 0x10FFFF))
    return chr(int(code, 8)) if code[0] in "01234567" else _LETTERS.get(code, found[0])

"""Chat transcripts. Each conversation becomes a test."""

import re

from studio.exchange.bundle import PASTED, Bundle, File
from studio.exchange.importers.base import Importer
from studio.exchange.importers.drafts import SuiteDraft
from studio.exchange.importers.transcripts.lines import is_transcript, read_lines
from studio.exchange.importers.transcripts.messages import read_messages
from studio.exchange.source import FileError

_MESSAGES = re.compile(r'"role"\s*:')
_JSON_START = re.compile(r'\s*(\{|\[\s*[{\["])')


def _is_json(file: File) -> bool:
    return bool(_JSON_START.match(file.text))


class Transcripts(Importer):
    label = "Chat transcript"

    def claims(self, file: File) -> bool:
        if not file.has_suffix(".json", ".jsonl", ".ndjson", ".txt", ".md", ".log"):
            return False
        try:
            is_json = _is_json(file)
        except FileError:
            return False
        if is_json:
            return bool(_MESSAGES.search(file.text)) and not all(f'"{key}"' in file.text for key in ("suite", "tests"))
        # The `- user:` lines of a suite file are no transcript.
        if all(re.search(f"^{key} *:", file.text, re.MULTILINE) for key in ("suite", "tests")):
            return False
        # A table of tests may quote a transcript in a cell, and has tabs in its first line.
        return is_transcript(file.text) and not re.match(r"\s*[^:\n]*\t", file.text.lstrip())

    def read(self, bundle: Bundle) -> list[SuiteDraft]:
        suite = SuiteDraft(bundle.name if bundle.files[0].found_in else "Transcripts")
        for file in bundle.files:
            talks = list(read_messages(file)) if _is_json(file) else [read_lines(file)]
            for talk in talks:
                if len(talks) == 1 and file.name != PASTED:
                    talk.name = talk.name or " ".join(file.title.split())
                talk.add_to(suite, bundle.choices.replies)
        return [suite]

"""The text of a file, in whatever encoding it was saved."""

import re
from pathlib import Path

import chardet

from charrec.errors import DataError

# Digits, spaces, line ends and a table's separators all lie below "@".
_BETWEEN_WORDS = re.compile(rb"[\x00-?]+")
_NOT_TEXT = "it is not text, nor any other file that charrec reads"


def read_text(path: Path) -> str:
    content = path.read_bytes()
    evidence = _evidence(content)
    encoding = chardet.detect(evidence, max_bytes=1 + len(evidence))["encoding"]
    if encoding is None:
        raise DataError(_NOT_TEXT)
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError:
        raise DataError("its encoding is unclear; save it as UTF-8") from None
    if "\0" in text:
        raise DataError(_NOT_TEXT)
    return text


def _evidence(content: bytes) -> bytes:
    """The words that are not ASCII. Among a table's numbers they would count for nothing."""
    if b"\0" in content:
        # UTF-16 and UTF-32 cannot be split by the byte.
        return content
    lines = b" ".join(line for line in content.splitlines() if not line.isascii())
    return b" ".join(word for word in _BETWEEN_WORDS.split(lines) if not word.isascii())

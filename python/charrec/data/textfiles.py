"""The text of a file, in whatever encoding it was saved."""

from pathlib import Path

import charset_normalizer

from charrec.errors import DataError

# What people save text in. Among all encodings, a few accents would fit almost any.
_ENCODINGS = [
    "utf_8",
    "utf_16",
    "utf_16_le",
    "utf_32",
    *(f"cp{page}" for page in (1252, 1250, 1251, 1253, 1254, 1257, 932, 949, 950)),
    "gb18030",
]


def read_text(path: Path) -> str:
    matches = charset_normalizer.from_bytes(
        path.read_bytes(), cp_isolation=_ENCODINGS, threshold=100
    )
    # Text is hardly ever valid UTF-8 by chance, however odd it looks.
    decoded = next((one for one in matches if "utf_8" in one.could_be_from_charset), matches.best())
    text = "\0" if decoded is None else str(decoded)
    if "\0" in text:
        raise DataError("it is not text, nor any other file that charrec reads")
    return text

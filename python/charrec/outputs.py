"""Keeps an output from replacing anything but an earlier output of its own kind."""

import codecs
import os
import re
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from charrec import files
from charrec.errors import FileError, naming
from charrec.files import PathLike

MAKER = "charrec"
"""Written into each picture and workbook, so that it can be told from a user's own."""
PDF_MARK = f"%{MAKER}\n".encode()
"""A comment before a PDF's last offset. A program that saves it again adds to it, or drops it."""
_END_BYTES = 1 << 16


class Kind(NamedTuple):
    name: str
    matches: Callable[[Path, bytes], bool]
    """Given an existing file, and its first and last bytes."""


def _is_csv(path: Path, content: bytes) -> bool:
    is_ours = re.match(
        rb"(file|input|sample|noise|recipe|rank),", content.removeprefix(codecs.BOM_UTF8)
    )
    return (
        b"\0" not in content
        and not content.startswith(b"%PDF")
        and (path.suffix.lower() == ".csv" or bool(is_ours))
    )


def _is_own_workbook(path: Path, _: bytes) -> bool:
    """A program that saves it again, with a user's work in it, changes the author or the date."""
    try:
        with zipfile.ZipFile(path) as archive, archive.open("docProps/core.xml") as file:
            properties = dict(re.findall(rb"<\w+:(\w+)[^<>]*>([^<]+)<", file.read(_END_BYTES)))
    except (zipfile.BadZipFile, zlib.error, KeyError, RuntimeError):
        return False
    is_unchanged = properties.get(b"modified") == properties.get(b"created")
    return is_unchanged and properties.get(b"lastModifiedBy") == MAKER.encode()


CSV = Kind("a CSV table", _is_csv)
MODEL = Kind("a model", lambda _, content: b'"charrec":' in content and content[8:9] == b"{")
ONNX = Kind(
    "an ONNX graph", lambda path, content: path.suffix.lower() == ".onnx" and content[:1] == b"\x08"
)
WORKBOOK = Kind("a workbook as charrec wrote it", _is_own_workbook)
PICTURE = Kind(
    "a picture that charrec drew",
    lambda _, content: bool(re.search(rb"charrec|Matplotlib", content)),
)
PDF = Kind(
    "a PDF as charrec wrote it",
    lambda _, content: bool(re.search(PDF_MARK + rb"startxref\s+\d+\s+%%EOF\s*\Z", content)),
)
HOCR = Kind(
    "hOCR that charrec wrote",
    lambda _, content: f'<meta name="ocr-system" content="{MAKER}"/>'.encode() in content,
)
JOURNAL = Kind("the journal of a sweep", lambda _, content: content.lstrip()[:1] == b"{")


def check(
    outputs: Iterable[tuple[PathLike | None, Kind]], inputs: Iterable[PathLike | None] = ()
) -> None:
    """Before any work: that each can be written, and replaces no input and no other output."""
    wanted = [(Path(path), kind) for path, kind in outputs if path and not files.is_stream(path)]
    taken = {os.path.realpath(path) for path in inputs if path} if wanted else set()
    for path, kind in wanted:
        with naming(f"cannot write {path}"):
            real = Path(os.path.realpath(path))
            if str(real) in taken:
                raise FileError("this command also uses that file; choose another name")
            taken.add(str(real))
            _check_replaceable(real, kind)
            tempfile.TemporaryFile(
                dir=next(folder for folder in real.parents if folder.exists())
            ).close()


def _check_replaceable(path: Path, kind: Kind) -> None:
    if path.is_dir():
        raise FileError("it is a folder; name a file")
    if not os.path.lexists(path):
        return
    with path.open("rb") as file:
        content = file.read(_END_BYTES)
        file.seek(max(len(content), path.stat().st_size - _END_BYTES))
        content += file.read()
    if content and not kind.matches(path, content):
        raise FileError(
            f"a file of that name exists, and is not {kind.name}; choose another name, or delete it"
        )
    if not os.access(path, os.W_OK):
        raise FileError("it is read-only")

"""Writing files so that a crash or a full disk never leaves half of one."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from charrec.errors import LimitError, naming

PathLike = str | os.PathLike[str]
MAX_BYTES = 4_000_000_000
_OPEN_STREAM = re.compile(r"/dev/std(out|err)|/(dev|proc/self)/fd/\d+")


@contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once the block has ended well."""
    with naming(path):
        if is_stream(path):
            with Path(path).open("ab") as stream:
                yield stream
            return
        target = Path(os.path.realpath(path))
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".{os.urandom(8).hex()}.part")
        try:
            with draft.open("xb") as file:
                if target.exists():
                    draft.chmod(target.stat().st_mode)
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def write(path: PathLike, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)


def is_stream(path: PathLike) -> bool:
    """A device, a pipe, or a name for an open stream, which may itself lead to a file."""
    path = Path(path)
    names = [str(path.absolute()), str(path.readlink()) if path.is_symlink() else ""]
    return any(map(_OPEN_STREAM.fullmatch, names)) or path.is_char_device() or path.is_fifo()


def check_file_size(size: int) -> None:
    if size > MAX_BYTES:
        raise LimitError(
            f"its {size / 1e9:,.1f} GB of data are over the limit of {MAX_BYTES / 1e9:g} GB"
        )

"""Where the annotated picture of each page of a batch goes."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from charrec import outputs
from charrec.data.images.pages import name_of, open_document
from charrec.errors import OptionError, naming
from charrec.reading.batch import Place


def picture_paths(
    annotate: Path, sources: Sequence[Any], given: Sequence[Any]
) -> Callable[[Place], Path]:
    """`annotate` is a file or a folder. `given` are the sources before folders were opened."""
    paths = [source for source in sources if isinstance(source, Path)]
    if annotate.suffix and not annotate.is_dir():
        if annotate.suffix.lower() not in (".png", ".jpg", ".jpeg"):
            raise OptionError(f"`annotate` {annotate}: name a .png or .jpg file, or a folder")
        if len(sources) > 1 or any(path.is_file() and _page_count(path) > 1 for path in paths):
            raise OptionError("`annotate` must name a folder when there are several pages")
        outputs.check([(annotate, outputs.PICTURE)], paths)
        return lambda place: (
            annotate.with_stem(f"{annotate.stem}.{place.page + 1}") if place.page else annotate
        )
    folders = (os.path.realpath(one) for one in given if isinstance(one, str | os.PathLike))
    if any(map(annotate.resolve().is_relative_to, folders)):
        raise OptionError(
            f"`annotate` {annotate} lies among the pages, and would be read next time"
        )
    outputs.check([(annotate / "page.read.png", outputs.PICTURE)], paths)
    # Python calls the standard input <stdin>.
    names = [Path(name_of(source, "image")).name.strip("<>") for source in sources]
    are_unique = len({name.lower() for name in names}) == len(names)

    def path_of(place: Place) -> Path:
        number = "" if are_unique else f"{place.source + 1}-"
        page = f".{place.page + 1}" if place.pages > 1 else ""
        return annotate / f"{number}{names[place.source]}{page}.read.png"

    return path_of


def _page_count(path: Path) -> int:
    with naming(path), open_document(path) as document:
        return len(document)

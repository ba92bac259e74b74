"""The outside data sets that datasets/manifest.toml lists, and the reader's characters."""

import hashlib
import os
import tomllib
from pathlib import Path
from typing import Literal

import msgspec

from charrec.errors import DataError
from charrec.model.reader import UNKNOWN

DATASETS = Path(__file__).parents[1] / "datasets"


class OutsideSet(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    path: str
    split: Literal["train", "validation"]
    source: str
    licence: str
    sha256: str
    kind: Literal["cells", "lines"] | None = None
    weight: float = 0
    margin: int = 0

    @property
    def name(self) -> str:
        return Path(self.path).parent.name


def outside_sets() -> list[OutsideSet]:
    listed = tomllib.loads((DATASETS / "manifest.toml").read_text("utf-8"))
    return msgspec.convert(listed["sets"], list[OutsideSet])


def data_folder() -> Path:
    """The folder that CHARREC_DATA names, once every listed file is found there unchanged."""
    if "CHARREC_DATA" not in os.environ:
        raise DataError("set CHARREC_DATA to the folder with the sets of datasets/manifest.toml")
    folder, faults = Path(os.environ["CHARREC_DATA"]), []
    for one in outside_sets():
        if not (folder / one.path).is_file():
            faults.append(f"{one.path} is missing")
        elif hashlib.sha256((folder / one.path).read_bytes()).hexdigest() != one.sha256:
            faults.append(f"{one.path} differs from the file that the manifest lists")
    if faults:
        raise DataError(f"in {folder}: {'; '.join(faults)}")
    return folder


def characters() -> str:
    """The recogniser's classes after the blank."""
    lines = (DATASETS / "characters.txt").read_text("utf-8").splitlines()
    listed = "".join(line for line in lines if not line.startswith("# "))
    return "".join(dict.fromkeys(UNKNOWN + " " + listed))

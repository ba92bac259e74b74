"""The installed files of the Debian font packages that datasets/fonts.toml lists."""

import subprocess
import tomllib
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from charrec.errors import DataError
from recipes.manifest import DATASETS

_CATALOGUE = tomllib.loads((DATASETS / "fonts.toml").read_text("utf-8"))


@cache
def families(group: str) -> list[list[Path]]:
    """The files of each package in a group."""
    return [_files(package, patterns.split()) for package, patterns in _CATALOGUE[group].items()]


def _files(package: str, patterns: list[str]) -> list[Path]:
    listed = subprocess.run(["dpkg", "-L", f"fonts-{package}"], capture_output=True, text=True)
    if listed.returncode:
        raise DataError(f"the Debian package fonts-{package} is not installed")
    return sorted(
        path
        for path in map(Path, listed.stdout.splitlines())
        if path.suffix in (".ttf", ".otf", ".ttc")
        and any(fnmatchcase(path.name, pattern) for pattern in patterns)
        and not any(fnmatchcase(path.name, pattern) for pattern in _CATALOGUE["unfit"])
    )

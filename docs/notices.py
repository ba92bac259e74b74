"""Writes NOTICE-crates: the licence of each Rust crate that is compiled into the wheel."""

import json
import subprocess
from collections import defaultdict
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[1]
_FILE_NAMES = ("licen", "copying")


def linked_crates() -> list[dict[str, Any]]:
    """On any platform. Macros and build scripts leave nothing of theirs in the wheel."""
    command = ["cargo", "metadata", "--locked", "--format-version", "1"]
    metadata = json.loads(subprocess.run(command, cwd=ROOT, capture_output=True, check=True).stdout)
    packages = {package["id"]: package for package in metadata["packages"]}
    needs = {node["id"]: node["deps"] for node in metadata["resolve"]["nodes"]}
    found, waiting = set[str](), list(metadata["workspace_members"])
    while waiting:
        for need in needs[waiting.pop()]:
            is_macro = packages[need["pkg"]]["targets"][0]["kind"] == ["proc-macro"]
            is_linked = any(use["kind"] is None for use in need["dep_kinds"]) and not is_macro
            if is_linked and need["pkg"] not in found:
                found.add(need["pkg"])
                waiting.append(need["pkg"])
    return [packages[one] for one in sorted(found) if packages[one]["source"]]


def licence_of(crate: dict[str, Any]) -> str:
    """Where a crate offers a choice, the MIT licence is taken."""
    folder = Path(crate["manifest_path"]).parent
    paths = sorted(
        path
        for path in folder.iterdir()
        if path.name.lower().startswith(_FILE_NAMES) and path.is_file()
    )
    chosen = [
        path for path in paths if "mit" in path.name.lower() and "AND" not in crate["license"]
    ]
    others = [path for path in paths if path.name.startswith("COPYING.")]
    texts = [path.read_text("utf-8").strip() for path in dict.fromkeys((chosen or paths) + others)]
    authors = ", ".join(author.partition(" <")[0] for author in crate["authors"])
    return (
        "\n\n".join(texts)
        or f"{crate['license']}, by {authors or 'its authors'}. The crate has no licence file."
    )


if __name__ == "__main__":
    users = defaultdict(set)
    for crate in linked_crates():
        users[licence_of(crate)].add(crate["name"])
    parts = sorted(f"== {', '.join(sorted(names))}\n\n{text}\n" for text, names in users.items())
    lead = "These Rust crates are compiled into charrec. `make notices` writes this file.\n"
    (ROOT / "NOTICE-crates").write_text("\n".join([lead, *parts]), "utf-8")

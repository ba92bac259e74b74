"""The real tables and their known values. Report figures on them, and choose no settings."""

import csv
import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from benches.pages import listed, pages_of
from charrec.evaluation.scores import Outcome, Score
from tests.outside import outside

# For each census with typed values, how many columns after the tag its shoots stand.
CENSUSES = {"ff3-1104-2003.pdf": 1, "ff3-1104-2005.pdf": 1, "ff3-1104-2007.pdf": 3}


class Sheet(NamedTuple):
    path: Path
    truth: list[list[str]]
    """For `charrec.evaluation.tables.outcomes`."""


def pages_2():
    """Its labels keep a gap after a decimal point, which is no part of the number."""
    pages = pages_of("pages-2", "table")
    return _sheets(one | {"text": re.sub(r"(?<=\d\.) (?=\d)", "", one["text"])} for one in pages)


def pages_3():
    return _sheets(pages_of("pages-3", "sheet") + pages_of("pages-3", "printed-table"))


def _sheets(pages):
    return [
        Sheet(page["path"], [row.split(";") for row in page["text"].split("|")]) for page in pages
    ]


def fort_william():
    """Without the hours and the days."""
    sheets = []
    for path in sorted(outside("fort-william").glob("*.csv")):
        _, *rows = csv.reader(path.read_text().splitlines(), quotechar="'")
        sheets.append(Sheet(path.with_suffix(".jpg"), [row[1:] for row in rows]))
    return sheets


def census(file):
    """For each page of a file of the field survey, its plants."""
    plants = defaultdict(list)
    for plant in listed("field-survey/truth.tsv"):
        if plant["file"] == file:
            plants[int(plant["page"])].append(plant)
    return dict(plants)


def census_outcomes(file, parts):
    """Of the shoots and heights, at the one column of tags that fits best.

    `parts` holds, for each page of one table, its rows of cells and its plants.
    """
    width = max((len(row) for rows, _ in parts for row in rows), default=0)
    by_column = [
        [one for rows, plants in parts for one in _plants(rows, plants, column, CENSUSES[file])]
        for column in range(max(1, width))
    ]
    return max(by_column, key=lambda found: sum(one.is_right for one in found))


def _plants(rows, plants, column, step):
    """A plant whose tag was misread is wrong, and flagged only if that tag is."""
    rows = [row for row in rows if len(row) > column + step + 1]
    by_tag = {row[column].text: row for row in reversed(rows)}
    tags = {plant["tag"] for plant in plants}
    suspects = [tag for tag, row in by_tag.items() if tag not in tags and row[column].doubtful]
    for plant in plants:
        row = by_tag.get(plant["tag"])
        is_suspect = any(Levenshtein.distance(tag, plant["tag"]) == 1 for tag in suspects)
        for offset, truth in enumerate((plant["shoots"], plant["height"]), column + step):
            if truth and row:
                yield Outcome(
                    plain_number(truth), plain_number(row[offset].text), row[offset].doubtful
                )
            elif truth:
                yield Outcome(truth, "", is_suspect)


def plain_number(text):
    return str(int(text)) if text.isdecimal() else text


def report_cells(report, what, outcomes, right=None, silent=None, flagged=None):
    """The three shares of the filled cells, each beside its target in percent."""
    score = Score.of(outcomes)
    for name, count, target in (
        ("right and in place", score.right, {"at_least": right}),
        ("wrong without doubt", score.silent, {"at_most": silent}),
        ("flagged", score.flagged, {"at_most": flagged}),
    ):
        beside = f"{count:,} of {score.values:,} filled cells"
        report(f"{what}: {name}", 100 * score.share(count), "%", beside=beside, **target)

"""The real pages, and their known text."""

import csv
import time

from tests.outside import outside


def listed(name):
    lines = outside(name).read_text("utf-8").splitlines()
    return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))


def pages_of(folder, kind=None):
    found = [row | {"path": outside(folder) / row["file"]} for row in listed(f"{folder}/truth.tsv")]
    return [page for page in found if kind in (None, page["kind"])]


def timed(work, pages):
    """The result for each page, and its seconds. One call before loads the models."""
    work(pages[0])
    results, seconds = [], []
    for page in pages:
        started = time.perf_counter()
        results.append(work(page))
        seconds.append(time.perf_counter() - started)
    return results, seconds

"""Joins the pages of a form that has several, so that each form is one row."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import PurePath
from typing import NamedTuple

from charrec.document.box import Box
from charrec.document.cell import Cell
from charrec.document.fields import Fields, Part, Slot
from charrec.document.page import Page
from charrec.document.table import Table
from charrec.errors import listing

_UNREAD = Cell("", 0.0, True, Box(0, 0, 0, 0))


class _Sheet(NamedTuple):
    page: Page
    number: int
    """Within the form."""
    position: int
    """Within its pile."""


def joined(pages: Iterable[Page]) -> list[Page]:
    """One for each form, with all its fields. It has the file and number of the form's first page.

    Any other page stays as it is.
    """
    pages = list(pages)
    is_by_file = any(page.page_count > 1 for page in pages if page.fields.part)

    def pile_of(page: Page) -> tuple[Part | None, object]:
        part = page.fields.part
        place = page.file if is_by_file else PurePath(page.file).parent
        return part and part._replace(page=None), place

    return [
        form
        for (part, _), pile in groupby(pages, pile_of)
        for form in (_forms(list(pile), part) if part else pile)
    ]


def _forms(pile: Sequence[Page], part: Part) -> Iterator[Page]:
    """Of one file, or of the single pages in one folder."""
    sheets, rows = [], []
    for index, page in enumerate(pile):
        # A page of the file that could not be read leaves a gap.
        position = max(index, page.number)
        if page.fields.part and page.fields.part.page is not None:
            sheets.append(_Sheet(page, page.fields.part.page, position))
        else:
            rows.append((position, _stranger(page, part)))
    forms = _parted(sheets, part.page_count)
    is_alone = max(len(pile), pile[0].page_count) <= part.page_count
    # A pile that runs backwards looks like one in order that lacks its first page and its last.
    is_anchored = bool(sheets) and sheets[0].number == 0
    are_regular = [_is_regular(form, part.page_count) for form in forms]
    for index, form in enumerate(forms):
        # The odd page of an irregular form may belong to either neighbour.
        is_settled = is_anchored and all(are_regular[max(0, index - 1) : index + 2])
        is_sure = is_settled or (is_alone and len(forms) == 1)
        rows.append((form[0].position, _whole(form, part, is_sure)))
    return (page for _, page in sorted(rows, key=lambda row: row[0]))


def _parted(sheets: Sequence[_Sheet], page_count: int) -> list[Sequence[_Sheet]]:
    """Into the fewest runs that repeat no page, of which the fewest are out of order."""
    # For each length of the pile: its runs, those out of order, and where the last one starts.
    best = [(0, 0, 0)]
    for end in range(1, len(sheets) + 1):
        options = []
        for start in range(max(0, end - page_count), end):
            numbers = [one.number for one in sheets[start:end]]
            if len(set(numbers)) == len(numbers):
                runs, disorderly, _ = best[start]
                options.append((runs + 1, disorderly + (numbers != sorted(numbers)), start))
        best.append(min(options))
    forms, end = [], len(sheets)
    while end:
        start = best[end][2]
        forms.append(sheets[start:end])
        end = start
    return forms[::-1]


def _is_regular(form: Sequence[_Sheet], page_count: int) -> bool:
    """Whether it is complete and in order, with nothing between its pages."""
    is_unbroken = form[-1].position - form[0].position < page_count
    return is_unbroken and [one.number for one in form] == list(range(page_count))


def _whole(form: Sequence[_Sheet], part: Part, is_sure: bool) -> Page:
    pages = {one.number: one.page for one in sorted(form, key=lambda one: one.number)}
    first, *others = pages.values()
    values = {}
    for page in pages.values():
        for name, value in page.fields.items():
            values[name] = value if is_sure or page is first else _doubted(value)
    notes = [note for page in pages.values() for note in page.notes]
    for number in range(part.page_count):
        if number not in pages:
            names = listing(slot.name for slot in part.slots if slot.page == number)
            notes.append(f"the form's page {number + 1} is missing" + (names and f", with {names}"))
    if others and not is_sure:
        notes.append(
            f"it is joined with {' and '.join(page.title for page in others)}, which may be of "
            "another copy of the form, as pages near it are missing or out of order; "
            "put them in order, or give each copy a file of its own"
        )
    fields = Fields(
        ((slot.name, values.get(slot.name) or _missing(slot)) for slot in part.slots),
        sources=tuple(page.title for page in pages.values()),
    )
    return replace(first, content=fields, notes=tuple(notes))


def _stranger(page: Page, part: Part) -> Page:
    values = ((slot.name, page.fields.get(slot.name) or _missing(slot)) for slot in part.slots)
    return replace(page, content=Fields(values, is_this_form=False, sources=(page.title,)))


def _missing(slot: Slot) -> Cell | Table:
    if not slot.columns:
        return _UNREAD
    row = [_UNREAD] * len(slot.columns)
    return Table([row], [], names=slot.columns, misfit="its page is missing")


def _doubted(value: Cell | Table) -> Cell | Table:
    """Its confidence stays: that is of its text, and not of whose it is."""
    if isinstance(value, Cell):
        return replace(value, doubtful=True)
    return replace(value, rows=[[replace(one, doubtful=True) for one in row] for row in value.rows])

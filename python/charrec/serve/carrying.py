"""Compares two readings of a page by their places: carries corrections, and doubts changes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from charrec.arrays import Floats
from charrec.document.box import Box
from charrec.document.element import Element
from charrec.document.page import Page
from charrec.document.text import Reading, Word
from charrec.serve.saved import Correction, SavedPage

SAME_BOX = 0.8
"""Two boxes that share this much of their union hold the same writing."""
# Two boxes lie in the same place if they share this much of the smaller.
_SAME_PLACE = 0.5


def carried(old: SavedPage, new: SavedPage) -> SavedPage:
    """`new` with the corrections of `old`. Those that have no place in it are kept for later."""
    page, elements, unplaced = new.page, new.page.elements, []
    boxes = _boxes(elements)
    for correction in (*old.unplaced, *_corrections(old.page)):
        if (index := _place(correction, elements, boxes)) is not None:
            page = page.corrected(index, correction.text)
        elif correction.is_added and isinstance(page.content, Reading):
            page = replace(page, content=page.content.with_word(correction.text, correction.box))
            page = page.corrected(len(page.elements) - 1, correction.text)
        else:
            unplaced.append(correction)
    return replace(new, page=page, unplaced=tuple(unplaced))


def with_changes_doubted(old: Page, new: Page) -> Page:
    """Where two readers disagree, one is wrong. The old text becomes the first alternative.

    A word that the new reading has lost comes back, as doubtful. A sure value on which both agree
    stays as it was.
    """
    earlier, later = old.elements, list(new.elements)
    old_boxes, new_boxes = _boxes(earlier), _boxes(later)
    for index, element in enumerate(later):
        twin = _twin(element.box, earlier, old_boxes)
        if element.text != (twin.text if twin else ""):
            rival = {twin.text: twin.confidence} if twin and twin.text else {}
            alternatives = tuple((rival | dict(element.alternatives)).items())
            later[index] = replace(element, doubtful=True, alternatives=alternatives)
        elif len(earlier) == len(later) and twin is earlier[index] and _is_sure(twin):
            later[index] = twin
    new = new.with_elements(later)
    for word in old.words:
        if isinstance(new.content, Reading) and not _twin(word.box, later, new_boxes):
            new = replace(new, content=new.content.with_word(word.text, word.box))
    return new


def overlaps(box: Box, boxes: Floats) -> tuple[Floats, Floats]:
    """What it shares with each of (n, 4) boxes: of their union, and of the smaller one."""
    sides = np.minimum(boxes[:, 2:], box[2:]) - np.maximum(boxes[:, :2], box[:2])
    shared, areas = sides.clip(0).prod(axis=1), (boxes[:, 2:] - boxes[:, :2]).prod(axis=1)
    area = max(1, (box.right - box.left) * (box.bottom - box.top))
    return shared / (areas + area - shared), shared / areas.clip(1, area)


def _is_sure(element: Element) -> bool:
    return not (element.doubtful or element.checked)


def _boxes(elements: Sequence[Element]) -> Floats:
    return np.array([one.box for one in elements], float).reshape(-1, 4)


def _twin(box: Box, elements: Sequence[Element], boxes: Floats) -> Element | None:
    """The one in the same place."""
    if not elements:
        return None
    of_union, of_smaller = overlaps(box, boxes)
    index = int(of_union.argmax())
    return elements[index] if of_smaller[index] >= _SAME_PLACE else None


def _corrections(page: Page) -> Iterator[Correction]:
    for one in page.elements:
        is_added = isinstance(one, Word) and bool(one.added)
        if one.text if is_added else one.checked:
            yield Correction(one.box, one.text, (one.as_read or one).text, is_added)


def _place(correction: Correction, elements: Sequence[Element], boxes: Floats) -> int | None:
    """A box that has changed may hold other writing, so its reading must agree too."""
    if not elements:
        return None
    of_union, of_smaller = overlaps(correction.box, boxes)
    near = np.flatnonzero(of_smaller >= _SAME_PLACE)
    for index in near[np.argsort(-of_union[near])]:
        read = (elements[index].as_read or elements[index]).text
        if of_union[index] >= SAME_BOX or read in (correction.text, correction.read):
            return int(index)
    return None

"""Compares two readings of a page by their places: carries corrections, and doubts changes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from charrec.arrays import Floats
from charrec.document.box import Box
from charrec.document.element import E, Element
from charrec.document.page import Page
from charrec.document.text import Reading, Word
from charrec.ocr.thresholds import THRESHOLDS
from charrec.serve.saved import Correction, SavedPage

SAME_BOX = 0.8
"""Two boxes that share this much of their union hold the same writing."""
# Two boxes lie in the same place if they share this much of the smaller.
_SAME_PLACE = 0.5
# A new reading lifts a doubt only with this confidence. Values that just pass the usual threshold
# are wrong one time in ten, so lifting those would add errors without doubt.
_LIFTS_DOUBT = 0.97


def carried(old: SavedPage, new: SavedPage) -> SavedPage:
    """`new` with the corrections of `old`. Those that have no place in it are kept for later."""
    page, elements, unplaced = new.page, new.page.elements, []
    boxes = _boxes(elements)
    placed: dict[int, str] = {}
    for correction in (*_corrections(old.page), *old.unplaced):
        index = _place(correction, elements, boxes)
        if index is not None and placed.setdefault(index, correction.text) == correction.text:
            page = page.corrected(index, correction.text)
        elif correction.is_added and isinstance(page.content, Reading):
            page = replace(page, content=page.content.with_word(correction.text, correction.box))
            page = page.corrected(len(page.elements) - 1, correction.text)
        else:
            unplaced.append(correction)
    return replace(new, page=page, unplaced=tuple(unplaced))


def with_changes_doubted(old: Page, new: Page) -> Page:
    """For a new reading by another model. Where the two disagree, one is wrong.

    A word that the new reading has lost comes back as doubtful. If cells have moved, the old
    reading stays, since nothing tells which grid is right.
    """
    earlier, later = old.elements, new.elements
    old_boxes, new_boxes = _boxes(earlier), _boxes(later)
    if not isinstance(new.content, Reading):
        is_alike = len(earlier) == len(later) and all(map(_is_in_place, earlier, later))
        if not is_alike:
            return old.with_elements([one.corrected(None) for one in earlier])
        return new.with_elements(list(map(_compared, earlier, later)))
    reading = new.content.with_elements(
        _compared(_twin(word.box, earlier, old_boxes), word) for word in new.content.elements
    )
    for word in old.words:
        if not (word.checked or word.added or _twin(word.box, later, new_boxes)):
            reading = reading.with_word(word.text, word.box, is_by_user=False)
    return replace(new, content=reading)


def _compared(old: Element | None, new: E) -> E:
    """A sure value that stays the same stays sure. One that changes offers its old text."""
    if old is None:
        return replace(new, doubtful=True)
    old = old.corrected(None)
    if old.text != new.text:
        others = (one for one in new.alternatives if one[0] != old.text)
        return replace(new, doubtful=True, alternatives=((old.text, old.confidence), *others))
    # Only a doubt that came from a low confidence can be lifted, and not one from a change.
    surest = max([old.confidence, *(confidence for _, confidence in old.alternatives)])
    if surest < THRESHOLDS.doubtful_below and new.confidence >= _LIFTS_DOUBT and old.doubtful:
        return new
    return replace(
        new, confidence=old.confidence, doubtful=old.doubtful, alternatives=old.alternatives
    )


def overlaps(box: Box, boxes: Floats) -> tuple[Floats, Floats]:
    """What it shares with each of (n, 4) boxes: of their union, and of the smaller one."""
    sides = np.minimum(boxes[:, 2:], box[2:]) - np.maximum(boxes[:, :2], box[:2])
    shared, areas = sides.clip(0).prod(axis=1), (boxes[:, 2:] - boxes[:, :2]).prod(axis=1)
    area = max(1, (box.right - box.left) * (box.bottom - box.top))
    return shared / (areas + area - shared), shared / areas.clip(1, area)


def _is_in_place(old: Element, new: Element) -> bool:
    return old.box == new.box or bool(overlaps(old.box, _boxes([new]))[1][0] >= _SAME_PLACE)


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
        if of_union[index] >= SAME_BOX or (read and read in (correction.text, correction.read)):
            return int(index)
    return None

"""Teaches a reader from a batch: from the values that were checked, and those that were sure."""

import logging
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from PIL import Image

from charrec.data.images.transcripts import Transcribed, Transcripts
from charrec.document.box import Box
from charrec.document.element import Element
from charrec.document.text import Word
from charrec.errors import DataError, counted
from charrec.serve.corrections import WORD_MARGIN, crop
from charrec.serve.teacher import Watch
from charrec.serve.workspace import Workspace
from charrec.training import check_options
from charrec.training.adapting import Adaptation, adapt_to_series

log = logging.getLogger("charrec")
# A cell is cut this far outside its rules, in heights of its box.
_CELL_MARGIN = 0.1
# No more of the checked values are learnt. Those that were corrected or doubtful come first.
_MOST_CHECKED = 400
# No more of the reader's own sure answers are learnt.
_MOST_SURE = 300


class _Place(NamedTuple):
    page: int
    box: Box
    """In pixels of the page's picture."""
    element: Element


def learn(workspace: Workspace, watch: Watch) -> Adaptation:
    places = list(_places(workspace))
    random.Random(0).shuffle(places)
    checked = sorted((one for one in places if one.element.checked), key=_was_easy)
    if not any(one.element.text for one in checked):
        raise DataError("check or correct some values first")
    log.info("Teaching the reader from %s.", counted(len(checked), "checked value"))
    sure = [one for one in places if _is_sure_word(one.element)]
    choices = workspace.choices
    # A reader that was taught here has seen the checked values, and could not be tried on them.
    start = choices.reader(choices.untaught()).model
    return adapt_to_series(
        check_options({"start": start}),
        _samples(workspace, checked[:_MOST_CHECKED]),
        _samples(workspace, sure[:_MOST_SURE]),
        watch,
    )


def _places(workspace: Workspace) -> Iterator[_Place]:
    for number, entry in workspace.entries().items():
        saved = entry.cells or workspace.saved(number)
        for element in saved.page.elements:
            if not saved.choices_of(element):
                yield _Place(number, saved.pixel_box(element), element)


def _was_easy(place: _Place) -> bool:
    read = place.element.as_read
    return bool(read and read.text == place.element.text and not read.doubtful)


def _is_sure_word(element: Element) -> bool:
    """A text with spaces may run over several lines."""
    return not (element.checked or element.doubtful) and len(element.text.split()) == 1


def _samples(workspace: Workspace, places: Sequence[_Place]) -> Transcripts:
    by_page, samples = defaultdict[int, list[_Place]](list), []
    for place in places:
        by_page[place.page].append(place)
    for number, own in by_page.items():
        with Image.open(workspace.picture(number), formats=["JPEG"]) as picture:
            for _, box, element in own:
                margin = WORD_MARGIN if isinstance(element, Word) else _CELL_MARGIN
                name = f"the value {element.text!r}"
                samples.append(Transcribed(name, crop(picture, box, margin), element.text))
    return Transcripts(samples, ())

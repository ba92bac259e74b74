"""Where a known text lies in its image, and the strips that are cut from there."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from charrec import _core
from charrec.data.images.pages import PageImage
from charrec.data.images.transcripts import Transcribed
from charrec.errors import DataError
from charrec.model.reader import UNKNOWN
from charrec.ocr.analysis import Analyser
from charrec.ocr.crops import whole_line
from charrec.ocr.decoding import Decoded
from charrec.ocr.detection import TextLine
from charrec.ocr.recognition import cut_strips
from charrec.synth.samples import Sample, labelled


class Example(NamedTuple):
    pyramid: _core.Pyramid
    line: TextLine
    text: str

    def strip(self, characters: str, random: np.random.Generator) -> Sample | None:
        """Each is cut a little differently, as the detector might, and is a little noisy."""
        [strip] = cut_strips(self.pyramid, [jittered(self.line, random)])
        grain = random.uniform(0, 0.2) * random.standard_normal(strip.shape, np.float32)
        return labelled(strip * np.float32(random.uniform(0.8, 1.2)) + grain, self.text, characters)


def located(analyse: Analyser, sample: Transcribed, page: PageImage) -> list[Example]:
    """One for each line of the text: the line of the image that reads most like it."""
    analysis, wanted = analyse(page, may_turn=False), sample.text.split("\n")
    rows = [*analysis.rows, *([text] for row in analysis.rows if len(row) > 1 for text in row)]
    if len(wanted) == 1:
        rows.append(analyse.read_at(analysis.pyramid, [whole_line(analysis.pyramid)]))
    elif len(analysis.rows) < len(wanted):
        raise DataError(
            f"{sample.name}: its text has {len(wanted)} lines, and {len(analysis.rows)} were found"
        )
    spelt, examples = [analyse.spelt(row) for row in rows], []
    whole = "".join(spelt[: len(analysis.rows)])
    for text in wanted:
        misfits = [_misfit(one, text) for one in spelt]
        if len(wanted) == 1 < len(analysis.rows) and 2 * _misfit(whole, text) < min(misfits):
            raise DataError(f"{sample.name}: its text is one line, and the image has several")
        row = rows[int(np.argmin(misfits))]
        example = Example(max(row, key=len).pyramid, _joined(row), text)
        if not labelled(cut_strips(example.pyramid, [example.line])[0], text, UNKNOWN + text):
            raise DataError(f"{sample.name}: its text is too long for the image")
        examples.append(example)
    return examples


def jittered(line: TextLine, random: np.random.Generator) -> TextLine:
    centre, (shift, tilt) = np.array(line.centre), random.normal(0, (0.06, 0.05))
    centre[:, 1] += line.height * (shift + tilt * np.linspace(-1, 1, len(centre)))
    centre[[0, -1], 0] += line.height * random.uniform(0, 0.4, 2) * (-1, 1)
    height, stretch = np.exp(random.normal(0, 0.11, 2)).tolist()
    return line._replace(centre=centre.tolist(), height=height * line.height, stretch=stretch)


def _misfit(read: str, text: str) -> float:
    """The length counts too, for a script in which nothing is read right yet."""
    text = text.replace(" ", "")
    return Levenshtein.distance(read, text) + 0.5 * abs(len(read) - len(text))


def _joined(row: Sequence[Decoded]) -> TextLine:
    points = np.vstack([text.line.centre for text in row])
    is_onward = points[:, 0] >= np.maximum.accumulate(points[:, 0])
    return max(row, key=len).line._replace(centre=points[is_onward].tolist())

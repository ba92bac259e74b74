"""From a page to its decoded lines in reading order, through the detector and the recogniser."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from charrec import _core
from charrec.arrays import Singles
from charrec.data.images.pages import PageImage
from charrec.document.box import Box
from charrec.errors import LimitError
from charrec.model import ReaderModel
from charrec.model.loading import bundled_ngrams
from charrec.network.conv import Forward
from charrec.ocr import crops, typeset
from charrec.ocr.channels import channels
from charrec.ocr.decoding import Decoded, Decoder, Expected
from charrec.ocr.detection import Region, TextLine, detect, find_lines
from charrec.ocr.encodings import verified
from charrec.ocr.orientation import OrientationCandidate, upright
from charrec.ocr.recognition import recognise
from charrec.ocr.rereading import augmented, searched
from charrec.ocr.strays import StraySearch
from charrec.ocr.suppression import suppress

MAX_LINES = 20_000
# More would only take more memory.
_LINES_AT_ONCE = 128

Familiarity = Callable[[Decoded], float]
"""How many characters of a line a taught model knows. The recogniser cannot tell which way up
another script is."""


class Analysis(NamedTuple):
    """What the networks made of a page, before a pattern or a taught model has its say."""

    page: PageImage
    """Upright."""
    turned: int
    pyramid: _core.Pyramid
    """Of the page's brightness."""
    regions: list[Region]
    rows: list[list[Decoded]]
    """The lines that are text, in reading order."""
    unread: list[Decoded]

    def unread_boxes(self) -> tuple[Box, ...]:
        """From the top of the page down."""
        limits = 2 * self.page.picture.size
        sides = (text.line.bounds().clip(0, limits).tolist() for text in self.unread)
        boxes = (Box.scaled(one, self.page.scale) for one in sides)
        return tuple(sorted(boxes, key=lambda box: (box.top, box.left)))


class Analyser:
    def __init__(
        self,
        model: ReaderModel,
        weights: Singles | None = None,
        familiarity: Familiarity | None = None,
        pixels: bool = False,
    ) -> None:
        """`weights` are an alphabet's, one for each of the model's classes. With `pixels`, a PDF's
        own text is not used."""
        self.decoder = Decoder(model.classes, weights, None if familiarity else bundled_ngrams())
        self._detector, self._recogniser = _in_8_bits(model)
        self._familiarity, self._reads_pixels = familiarity, pixels

    def __call__(self, page: PageImage, may_turn: bool = True, is_part: bool = False) -> Analysis:
        """If it `is_part` of a page, as around a form's field, its edges mean nothing."""
        page = self.with_verified_text(page)
        layer, page = page.text, page._replace(text=None)
        if layer is None:
            return self._of_pixels(page, may_turn, is_part)
        whole = page.turned(layer.turned)
        rest = whole._replace(picture=typeset.remainder(whole.picture, layer))
        found = self._of_pixels(rest, may_turn, is_part=True)
        if found.turned:
            # A scan may lie on its side under an upright stamp. The larger part decides.
            in_pixels = sum(len(text) for row in found.rows for text in row)
            if in_pixels > sum(len(word.text) for word in layer.words):
                return self._of_pixels(page, may_turn, is_part)
            found = self._of_pixels(rest, may_turn=False, is_part=True)
        pyramid = _brightness(whole)
        texts = typeset.decoded_lines(whole.picture, layer, pyramid, self.decoder.classes)
        rows = in_rows([*texts, *(text for row in found.rows for text in row)])
        return Analysis(whole, layer.turned, pyramid, found.regions, rows, found.unread)

    def with_verified_text(self, page: PageImage) -> PageImage:
        """Of a PDF's own text, it keeps only the words that are to be taken as they are."""
        layer = None if self._reads_pixels else page.text
        if layer is None or layer.is_verified:
            return page._replace(text=layer)
        whole, classes = page.turned(layer.turned), self.decoder.classes
        # Neither an alphabet nor a language may bend what the pixels show.
        pyramid, decoder = _brightness(whole), Decoder(classes)

        def read(lines: list[TextLine]) -> list[Decoded]:
            return decoder(pyramid, lines, recognise(self._recogniser, pyramid, lines))

        is_light = partial(typeset.is_light, whole.picture, layer)
        words = verified(layer.words, read, classes, is_light)
        return page._replace(text=layer._replace(words=words, is_verified=True) if words else None)

    def _of_pixels(self, page: PageImage, may_turn: bool, is_part: bool) -> Analysis:
        first = self._upright(page, is_part) if may_turn else self._first_reading(page, 0, is_part)
        kept, unread = suppress(
            [text for pyramid, texts in first.channels for text in self._reread(pyramid, texts)]
        )
        is_alphanumeric = np.char.isalnum(self.decoder.classes)
        for pyramid, _ in first.channels:
            search = StraySearch(
                self._detector, pyramid, partial(self.read_at, pyramid), is_alphanumeric
            )
            kept, unread = search(kept, unread)
            first.regions.extend(search.regions)
        page, rows = page.turned(first.turned), in_rows(kept)
        return Analysis(page, first.turned, first.channels[0][0], first.regions, rows, unread)

    def read_at(self, pyramid: _core.Pyramid, lines: Sequence[TextLine]) -> list[Decoded]:
        """Lines whose place is roughly known without the detector."""
        return self._reread(pyramid, self.read_once(pyramid, lines))

    def read_once(
        self,
        pyramid: _core.Pyramid,
        lines: Sequence[TextLine],
        expected: Expected | None = None,
    ) -> list[Decoded]:
        """Recognises and decodes each line just as it is given."""
        texts = []
        for start in range(0, len(lines), _LINES_AT_ONCE):
            some = lines[start : start + _LINES_AT_ONCE]
            scores = recognise(self._recogniser, pyramid, some)
            texts += self.decoder(pyramid, some, scores, expected)
        return texts

    def spelt(self, texts: Sequence[Decoded]) -> str:
        return self.decoder.spelt(texts)

    def _upright(self, page: PageImage, is_part: bool) -> OrientationCandidate:
        turned = partial(self._first_reading, page, is_part=is_part)
        as_given, familiarity = turned(0), self._familiarity
        best = upright(as_given, turned, self.decoder.classes)
        if best is as_given or familiarity is None:
            return best
        return max((as_given, best), key=lambda one: sum(map(familiarity, one.texts)))

    def _first_reading(
        self, page: PageImage, degrees: int, is_part: bool = False
    ) -> OrientationCandidate:
        first = OrientationCandidate(degrees, [], [])
        for pyramid in map(_core.Pyramid, channels(page.turned(degrees).picture)):
            regions = detect(self._detector, pyramid)
            lines = find_lines(regions)
            if len(lines) > MAX_LINES:
                raise LimitError(
                    f"the page has {len(lines):,} separate pieces of text, and the limit is "
                    f"{MAX_LINES:,}; cut it into parts"
                )
            has_text = any(line.strength > 0 for line in lines)
            if not is_part and (line := crops.as_one_line(pyramid, lines)):
                lines = [line]
            elif not (first.channels or has_text) and crops.may_be_one_line(pyramid):
                lines.append(crops.whole_line(pyramid))
            first.regions.extend(regions)
            first.channels.append((pyramid, self.read_once(pyramid, lines)))
        return first

    def _reread(self, pyramid: _core.Pyramid, texts: list[Decoded]) -> list[Decoded]:
        # The holes in another script would pass for light noughts.
        may_flip, read = self._familiarity is None, partial(self.read_once, pyramid)
        return augmented(searched(texts, read, may_flip), read, self.decoder)


def in_rows(texts: Sequence[Decoded]) -> list[list[Decoded]]:
    """Lines that continue one another form a row, and the rows go down the page."""
    return [[texts[index] for index in row] for row in _core.rows(list(map(_span, texts)))]


@lru_cache(4)
def _in_8_bits(model: ReaderModel) -> tuple[Forward, Forward]:
    """Its detector and its recogniser. A program that reads page after page packs them once."""
    return model.detector.quantised(), model.recogniser.quantised()


def _brightness(page: PageImage) -> _core.Pyramid:
    return _core.Pyramid(np.asarray(page.picture.convert("L")))


def _span(text: Decoded) -> dict[str, object]:
    xs, ys = zip(*text.line.centre, strict=True)
    # A PDF gives the letters of Hebrew and Arabic from the right.
    ends = np.sort(text.boxes[[0, -1], 0] + text.boxes[[0, -1], 2]) / 2
    left, right = zip(ends.tolist(), np.interp(ends, xs, ys).tolist(), strict=True)
    return {"left": left, "right": right, "height": text.line.height}

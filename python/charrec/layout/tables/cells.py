"""Reads each cell of a grid as a whole value, the empty ones too.

There are two views of a cell. The page's lines have read it already, with no knowledge of its
borders. Unless that reading is sure and explains all its ink, it is read again from rule to rule,
and the two are pooled.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from PIL import Image

from charrec import _core
from charrec.layout.tables.contents import Content, Contents, Place, Placed
from charrec.layout.tables.ink import Ink, Mark, Sides
from charrec.layout.tables.signs import with_minus_signs
from charrec.layout.tables.spelling import summed, tidied
from charrec.layout.tables.stamps import is_stamped, without_colour
from charrec.layout.tables.strips import strip_of
from charrec.ocr.analysis import Analysis
from charrec.ocr.reader import Reader
from charrec.ocr.tokens import Token
from charrec.ocr.values import MAYBE_CUT, Value

# The probability that nothing is written in a cell which shows no ink.
_BLANK = 0.999
# The page's reading of a cell needs no second view if it has this probability.
_SURE = 0.98
# The share of the page's reading when the two views are pooled.
_PAGE_SHARE = 0.4
# A view gives at least this probability to a text that only the other view lists.
_OVERLOOKED = 0.001
# In heights of the text: how far the box of a character may be off.
_BOX_ERROR = 0.2
# In heights of the text: words whose levels differ by more are on different lines.
_LINE_STEP = 0.8


def read_cells(reader: Reader, analysis: Analysis, contents: Contents) -> dict[Place, Value]:
    """By the first place of each cell. Boxes are in pixels of the page's picture."""
    cells, views = contents.cells, _page_views(reader, contents.cells)
    for place, view in _second_views(reader, analysis.pyramid, contents, views).items():
        if place in views:
            views[place] = _pooled(view, views[place])
        else:
            views[place] = view.if_intact(MAYBE_CUT) if _may_be_dirt(cells[place], view) else view
    views |= _under_stamps(reader, analysis.page.picture, contents, views)
    values = {place: views.get(place) or Value.empty(_BLANK) for place in cells}

    placed = iter(contents.placed([one for value in values.values() for one in value.tokens]))
    answers = {place: [next(placed) for _ in value.tokens] for place, value in values.items()}
    unread = _unread(contents, answers)
    for place, cell in cells.items():
        has_more = any(_is_writing(mark, not answers[place]) for mark in unread[place])
        if has_more or _is_struck(contents.ink, answers[place]) or cell.is_cut or cell.overflows:
            values[place] = values[place].if_intact(MAYBE_CUT)
    return with_minus_signs(values, answers, unread, contents, reader.minus)


def _second_views(
    reader: Reader, brightness: _core.Pyramid, contents: Contents, views: Mapping[Place, Value]
) -> dict[Place, Value]:
    """Each in the channel in which the page's line was read."""
    unread = _unread(contents, {place: cell.characters for place, cell in contents.cells.items()})
    by_channel = defaultdict[_core.Pyramid, list[Place]](list)
    for place, cell in contents.cells.items():
        if _needs_second_view(cell, views.get(place), unread[place]):
            channel = cell.characters[0].token.source.pyramid if cell.characters else brightness
            by_channel[channel].append(place)
    return {
        place: view
        for channel, places in by_channel.items()
        for place, view in _read_whole(reader, channel, contents, places).items()
    }


def _under_stamps(
    reader: Reader, picture: Image.Image, contents: Contents, views: Mapping[Place, Value]
) -> dict[Place, Value]:
    """Better readings without the colour. They are doubtful, since it may be a correction."""
    places = [
        place
        for place, view in views.items()
        if view.probability < _SURE
        and not _is_wrapped(contents.cells[place])
        and is_stamped(picture, view.tokens)
    ]
    if not places:
        return {}
    return {
        place: view.if_intact(MAYBE_CUT)
        for place, view in _read_whole(reader, without_colour(picture), contents, places).items()
        if view.text not in ("", views[place].text) and view.probability > views[place].probability
    }


def _read_whole(
    reader: Reader, channel: _core.Pyramid, contents: Contents, places: Sequence[Place]
) -> dict[Place, Value]:
    lines = [strip_of(contents.cells[place], contents) for place in places]
    # The page's lines were read at several heights already. To do so again gains nothing.
    views = reader.read_whole(channel, lines, 1, may_reread=False)
    return dict(zip(places, map(tidied, map(_pruned, views)), strict=True))


def _page_views(reader: Reader, cells: Mapping[Place, Content]) -> dict[Place, Value]:
    """What lies outside the alphabet is left out, and the value is then not intact."""
    runs = {place: _tokens(cell) for place, cell in cells.items() if cell.characters}
    read = iter(reader.values([run for run in runs.values() if run]))
    views = {}
    for place, run in runs.items():
        view = tidied(_pruned(next(read))) if run else Value.unread()
        is_whole = len(run) == len(cells[place].characters)
        views[place] = view if is_whole else view.if_intact(MAYBE_CUT)
    return views


def _pruned(view: Value) -> Value:
    """Without its negligible candidates, which are most, and would take most of the time."""
    likely = {text: own for text, own in view.candidates.items() if own > _OVERLOOKED}
    return replace(view, candidates=likely) if likely else view


def _tokens(cell: Content) -> list[Token]:
    return [one.token for one in cell.characters if not one.token.is_left_out]


def _unread(contents: Contents, read: Mapping[Place, list[Placed]]) -> dict[Place, list[Mark]]:
    """For each cell, the marks whose middle no character covers, its own or a neighbour's."""
    error, unread = _BOX_ERROR * contents.grid.text_height, {}
    for (row, column), cell in contents.cells.items():
        marks = cell.marks
        # Light text on a dark band leaves marks between its strokes.
        if any(one.token.source.line.light != contents.grid.is_light for one in cell.characters):
            marks = []
        for down, across in ((0, 0), (0, -1), (0, 1), (-1, 0), (1, 0)):
            if marks and (near := read.get((row + down, column + across))):
                marks = [mark for mark in marks if not _is_covered(mark, near, error)]
        unread[row, column] = marks
    return unread


def _is_covered(mark: Mark, characters: Sequence[Placed], error: float) -> bool:
    x, y = mark.sides.x, mark.sides.y
    return any(
        left - error < x < right + error and top - error < y < bottom + error
        for _, (left, top, right, bottom) in characters
    )


def _is_struck(ink: Ink, characters: Sequence[Placed]) -> bool:
    if not any(one.token.text.isalnum() for one in characters):
        return False
    lefts, tops, rights, bottoms = zip(*(one.sides for one in characters), strict=True)
    sides = Sides(min(lefts), min(tops), max(rights), max(bottoms))
    return ink.is_struck(sides, "".join(one.token.text for one in characters))


def _is_writing(mark: Mark, is_alone: bool) -> bool:
    """Beside a text, a dash may be a piece of a character or of a leader."""
    return mark.is_clear and (mark.is_tall or (is_alone and mark.is_dash and not mark.is_at_rule))


def _may_be_dirt(cell: Content, view: Value) -> bool:
    """A sign that was read from a faint mark, which the page's lines passed over."""
    is_sign = bool(view.text) and not any(map(str.isalnum, view.text))
    return is_sign and not any(mark.is_clear and not mark.is_at_rule for mark in cell.marks)


def _needs_second_view(cell: Content, view: Value | None, unread: Sequence[Mark]) -> bool:
    if cell.overflows or _is_wrapped(cell) or any(one.token.is_exact for one in cell.characters):
        return False
    if cell.is_at_border:
        return True
    if view is None:
        return bool(unread) or any(mark.is_tall for mark in cell.marks)
    has_more = any(mark.is_tall or not mark.is_at_rule for mark in unread)
    return has_more or view.probability * _presence(view) < _SURE


def _presence(view: Value) -> float:
    return view.source.presence if view.source else 1


def _is_wrapped(cell: Content) -> bool:
    """Whether it holds several lines, and has room for them."""
    tall = [one for one in cell.characters if one.token.text.isalnum()]
    return any(
        one.token.source is not before.token.source
        and abs(one.sides.y - before.sides.y)
        > _LINE_STEP * min(one.line_height, before.line_height)
        and one.line_height + before.line_height < cell.sides.height
        for before, one in pairwise(tall)
    )


def _pooled(own: Value, page: Value) -> Value:
    """By their weighted geometric mean. The texts that neither view lists count as one."""
    if not page.tokens:
        return own.if_intact(page.intact)
    presence = _presence(page)
    seen = summed([*((t, p * presence) for t, p in page.candidates.items()), ("", 1 - presence)])

    def pool(in_own: float, in_page: float) -> float:
        first, second = max(in_own, _OVERLOOKED), max(in_page, _OVERLOOKED)
        mean = float(first ** (1 - _PAGE_SHARE) * second**_PAGE_SHARE)
        return min(mean, max(in_own, in_page, 0))

    scores = {
        text: pool(own.candidates.get(text, 0), seen.get(text, 0)) for text in own.candidates | seen
    }
    total = sum(scores.values()) + pool(1 - sum(own.candidates.values()), 1 - sum(seen.values()))
    candidates = summed((text, score / total) for text, score in scores.items())
    best = next(iter(candidates))
    view = page if page.text == best != own.text else own
    tokens = view.tokens
    if own.text != page.text:
        # A taught model's doubt is judged by its characters alone.
        most = candidates[best]
        tokens = [one._replace(probability=min(one.probability, most)) for one in tokens]
    return replace(view, tokens=tokens, candidates=candidates, intact=min(own.intact, page.intact))

"""The wording of the notes that several kinds of page share."""

from collections.abc import Iterable, Sequence

from charrec.document.box import Box
from charrec.document.element import Element
from charrec.errors import counted, listing

# A note quotes up to this many doubts, which fill a few lines of a terminal.
MOST_QUOTED = 20


def doubt_notes(doubts: Sequence[str]) -> list[str]:
    return [f"doubtful: {listing(doubts, MOST_QUOTED)}"] if doubts else []


def doubt_in(place: str, cell: Element) -> str:
    return (
        f"{cell.text!r} in {place} ({cell.confidence:.0%})" if cell.text else f"{place} (not read)"
    )


def unread_note(count: int, boxes: Iterable[Box] = ()) -> str:
    middles = listing(
        f"({(box.left + box.right) // 2}, {(box.top + box.bottom) // 2})" for box in boxes
    )
    where = f", around (x, y) = {middles}" if middles else ""
    return f"not read: {counted(count, 'place')} with something like text{where}"


def turn_note(degrees: int) -> str:
    return f"turned by {degrees} degrees anticlockwise"

"""Reads a field of tick boxes: a single one, or named choices."""

from collections.abc import Sequence
from itertools import compress

from charrec.arrays import Grey
from charrec.document.box import Box
from charrec.layout.forms.alignment import Reference
from charrec.layout.forms.form import TICK_TEXTS, MarkField
from charrec.layout.forms.patch import Area, overhang
from charrec.layout.forms.placement import Place
from charrec.layout.forms.tick_box import State, TickBox
from charrec.ocr.values import MAYBE_CUT, Value

# The probability that a box in each state is meant to be marked.
_P_MARKED = {
    State.EMPTY: 1e-4,
    State.STRAY: 0.3,
    State.SCRIBBLED: 0.4,
    State.FAINT: 0.7,
    State.MARKED: 1 - 1e-4,
}
# So many sets of marked boxes are kept as candidates.
_CANDIDATES = 8


class MarkReader:
    def __init__(
        self, field: MarkField, reference: Reference, boxes: Sequence[Area], cells: Sequence[Area]
    ) -> None:
        self._field = field
        self._boxes = [TickBox(reference, box, cells) for box in boxes]
        # More small marks than anyone would make are the letters of the choices.
        lettered = sum(box.may_be_lettered for box in self._boxes)
        self._is_lettered = lettered > 2 if field.allows_several else lettered > 1

    def read(self, grey: Grey, places: Sequence[Place], scale: float) -> tuple[Value, Box]:
        """With a place for each box. Also gives the box around them all, on the page."""
        pairs = list(zip(self._boxes, places, strict=True))
        states = [
            State.STRAY
            if overhang(one.box, place.to_page, grey).max() > 0
            else one.read(grey, place.to_page, self._is_lettered)
            for one, place in pairs
        ]
        value = value_of(self._field, states)
        around = Area.around([one.box.moved(place.to_page) for one, place in pairs])
        is_ambiguous = any(place.is_ambiguous for place in places)
        return value.if_intact(MAYBE_CUT if is_ambiguous else 1), Box.scaled(around, scale)


def value_of(field: MarkField, states: Sequence[State]) -> Value:
    """Its candidates are the likeliest sets of marked boxes."""
    beam: list[tuple[tuple[bool, ...], float]] = [((), 1.0)]
    for state in states:
        p_marked = _P_MARKED[state]
        if state is State.SCRIBBLED and State.MARKED not in states:
            # With no other mark, it is more likely a box that was filled in hastily.
            p_marked = 1 - p_marked
        longer = [
            ((*marks, is_marked), probability * (p_marked if is_marked else 1 - p_marked))
            for marks, probability in beam
            for is_marked in (False, True)
        ]
        beam = sorted(longer, key=lambda pair: -pair[1])[:_CANDIDATES]
    candidates = {_text(field, marks): probability for marks, probability in beam}
    best = beam[0][0]
    value = Value(_text(field, best), (), candidates)
    is_clear = set(states) <= {State.EMPTY, State.MARKED}
    is_usual = field.allows_several or sum(best) <= 1
    return value if is_clear and is_usual else value.if_intact(MAYBE_CUT)


def _text(field: MarkField, marks: Sequence[bool]) -> str:
    if not field.names:
        marked, unmarked = TICK_TEXTS
        return marked if marks[0] else unmarked
    return ", ".join(compress(field.names, marks))

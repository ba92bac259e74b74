"""Pages of tables for the grid's judges: drawn rules, and characters as a reader might give them.

No font and no network is needed, so a page takes milliseconds. A character is drawn as a scribble,
since a grid sees only its box and its kind.
"""

from typing import NamedTuple

import numpy as np

from charrec.arrays import Grey
from charrec.synth.ledgers.draft import TrueTable
from charrec.synth.ledgers.pages import compose
from charrec.synth.ledgers.picture import View, picture_of
from charrec.synth.ledgers.reading import Characters, as_read, set_in_type
from charrec.synth.sampler import Sampler

# In heights of the text, squared: larger pages are rare, since they cost more than they teach.
_USUAL_AREA = 3500


class Ledger(NamedTuple):
    """In pixels."""

    picture: Grey
    characters: Characters
    tables: list[TrueTable]


def ledger(seed: int) -> Ledger:
    random = Sampler(seed)
    draft, window = compose(random)
    while not random.chance((_USUAL_AREA / np.ptp(window, axis=0).prod()) ** 2):
        draft, window = compose(random)
    view, written = View(window, draft, random), set_in_type(draft)
    read = as_read(written, draft)
    corners = view(read.boxes[:, [[0, 1], [2, 1], [2, 3], [0, 3]]])
    middles = view(np.column_stack([read.boxes[:, ::2].mean(axis=1), read.levels]))
    seen = read._replace(
        boxes=np.hstack([corners.min(axis=1), corners.max(axis=1)]),
        levels=middles[:, 1],
        heights=read.heights * view.scale,
    )
    return Ledger(
        picture_of(draft, written, view),
        seen.take(((middles > 0) & (middles < view.size)).all(axis=1)),
        [table._replace(corners=view(table.corners)) for table in draft.tables],
    )

"""Characters and pages with known text, from the project's own strokes and matplotlib's font."""

from functools import cache

import numpy as np

from charrec import image
from charrec.data import builtin
from charrec.data.images import fonts
from tests import styles
from tests.pages import Troubles, draw_page

digits = cache(builtin.digits)


def handwritten(text, seed=0):
    """A distorted form of each digit, bright on black, and the labels."""
    random, forms = np.random.default_rng(seed), digits()
    chosen = [random.choice(np.flatnonzero(forms.labels == label)) for label in text]
    return image.distort(forms.images[chosen], 0.5, seed), list(text)


def page(text, kind="print", seed=0, **troubles):
    """RGB pixels of the lines parted by |."""
    random = np.random.default_rng(seed)
    if kind == "hand":
        style = _handwriting().style(random)
    elif kind == "display":
        style = styles.display_style(random)
    else:
        style = styles.printed_style(fonts.default_font(), random)
    return draw_page(text.split("|"), style, Troubles(**troubles), random)[0]


def picture(text):
    """A mask from rows of # and . parted by spaces."""
    return np.array([[pixel == "#" for pixel in row] for row in text.split()])


@cache
def _handwriting():
    return styles.Handwriting([(digits(), 1)])

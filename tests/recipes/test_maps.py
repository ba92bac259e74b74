import numpy as np

from charrec.data.images.fonts import default_font
from charrec.synth import typefaces
from charrec.synth.sampler import Sampler
from charrec.synth.scene import Scene
from recipes.reader import maps


class Plain(Sampler):
    """Takes each likeliest choice but the scale, which is 1, and turns the page as it is told."""

    def __init__(self, turns=0):
        super().__init__(0)
        self._choices = iter([1, turns])

    def weighted(self, weights):
        return next(self._choices)

    def chance(self, probability):
        return False


def page(height=16):
    """A number at y = 42."""
    scene = Scene(192, 128, paper=1, ink=0)
    line = typefaces.typeset(typefaces.open_face(default_font()), "2048")
    scene.lines.append(scene.write(line, 20, 42, height))
    return scene.seen_as((255 * scene.pixels).astype(np.uint8))


def test_the_band_gives_the_centre_line_and_height_of_the_text():
    _, targets = maps.sample(page(), Plain())
    rows, columns = np.nonzero(targets[..., maps.BAND] == 1)
    band = targets[rows, columns]
    assert len(band) > 10
    np.testing.assert_allclose((rows + 0.5) * maps.CELL + 16 * band[:, maps.OFFSET], 42, atol=1)
    np.testing.assert_allclose(maps.USUAL_HEIGHT * 2 ** band[:, maps.HEIGHT], 16, atol=0.01)


def test_tiny_text_is_passed_to_a_finer_level():
    _, targets = maps.sample(page(height=5), Plain())
    assert (targets[..., maps.FINER] == 1).any()
    assert not (targets[..., maps.BAND] == 1).any()

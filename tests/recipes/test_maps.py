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
    """A number at y = 42, over a horizontal rule at y = 81 and beside a vertical one at x = 150."""
    scene = Scene(192, 128, paper=1, ink=0)
    line = typefaces.typeset(typefaces.open_face(default_font()), "2048")
    scene.lines.append(scene.write(line, 20, 42, height))
    scene.rules += [np.float32([[0, 81], [192, 81]]), np.float32([[150, 0], [150, 128]])]
    return scene.seen_as((255 * scene.pixels).astype(np.uint8))


def centroid(profile):
    return np.average((np.arange(len(profile)) + 0.5) * maps.CELL, weights=profile)


def test_rule_targets_locate_each_rule_to_half_a_pixel():
    _, targets = maps.sample(page(), Plain())
    assert abs(centroid(targets[:, 5, maps.HORIZONTAL_RULE]) - 81) <= 0.5
    assert abs(centroid(targets[5, :, maps.VERTICAL_RULE]) - 150) <= 0.5


def test_rules_change_channel_when_the_page_is_turned():
    _, targets = maps.sample(page(), Plain(turns=1))
    assert abs(centroid(targets[5, :, maps.VERTICAL_RULE]) - (128 - 81)) <= 0.5
    assert abs(centroid(targets[:, 5, maps.HORIZONTAL_RULE]) - 150) <= 0.5


def test_unknown_rules_teach_nothing_and_no_rules_teach_zero():
    unknown, none = (maps.sample(page()._replace(rules=one), Plain())[1] for one in (None, []))
    assert np.isnan(unknown[..., maps.HORIZONTAL_RULE :]).all()
    assert (none[..., maps.HORIZONTAL_RULE :] == 0).all()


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

import numpy as np

from charrec.model import bundled_reader
from charrec.model.reader import UNKNOWN, ReaderModel
from charrec.network.conv import ConvNetwork
from recipes.reader import networks


def test_a_grown_recogniser_gives_the_old_scores(random):
    characters = UNKNOWN + " e1"
    layers = networks.recogniser_layers(1 + len(characters) + 4)
    shallow = ConvNetwork.initial([*layers[:12], layers[-1]], seed=1)
    old = ReaderModel(characters, bundled_reader().detector, shallow)
    grown = networks.grown_recogniser(old, UNKNOWN + " 1é§e")
    strip = random.standard_normal((32, 40), np.float32)
    [before], [after] = shallow([strip]), grown([strip])
    assert len(grown.layers) == len(layers)
    assert before.std() > 0
    # After the blank, é is a weaker e, and § a weaker unknown shape.
    expected = before[..., [0, 1, 2, 4, 3, 1, 3, 5, 6, 7, 8]]
    expected[..., 4:6] -= 3
    np.testing.assert_allclose(after, expected, atol=1e-4)


def test_a_fresh_start_has_the_shape_of_the_grown_bundled_reader():
    bundled = bundled_reader()
    detector, recogniser = networks.initial_networks(9, bundled.characters, seed=1)
    assert detector.layers == bundled.detector.layers
    assert recogniser.layers == networks.grown_recogniser(bundled, bundled.characters).layers

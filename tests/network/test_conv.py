import numpy as np
from scipy.signal import correlate2d

from charrec import limit_threads
from charrec.network.conv import (
    ChannelLoss,
    ConvNetwork,
    Convolution,
    MapTargets,
    Moments,
    Transcript,
)


def test_a_layer_is_a_correlation(random):
    weights, image = np.float32(random.normal(size=10)), np.float32(random.normal(size=(7, 9)))
    [found] = ConvNetwork([Convolution(1, relu=False)], weights)([image])
    expected = correlate2d(image, weights[1:].reshape(3, 3), "same") + weights[0]
    np.testing.assert_allclose(found[..., 0], expected, atol=1e-5)


def test_ctc_learns_to_read_bars_the_same_on_any_number_of_threads(random):
    texts = random.integers(1, 3, (200, 3), np.uint32)
    images = np.zeros((200, 4, 24), np.float32)
    for image, text in zip(images, texts, strict=True):
        image[2 * text - 2, 4 * (2 * np.arange(3) + random.integers(2)) + 1] = 3
    targets = [Transcript(text, np.full((3, 4), np.nan, np.float32)) for text in texts]
    layers = [Convolution(12, (4, 4), (4, 4)), Convolution(3 + 4, (1, 1), relu=False)]
    networks = [ConvNetwork.initial(layers) for _ in range(2)]
    for threads, network in enumerate(networks, 1):
        with limit_threads(threads):
            network.train(list(images), targets, epochs=20, lr=0.03, batch_size=16)
    best = np.array(networks[0](list(images)))[:, 0, :, :3].argmax(axis=2)
    assert [row[row > 0].tolist() for row in best] == texts.tolist()
    np.testing.assert_array_equal(*(network.weights for network in networks))


def test_two_runs_with_adams_state_are_one_run(random):
    image, target = np.float32(random.normal(size=(2, 8, 8)))
    targets = MapTargets([target[..., None]], [ChannelLoss("distance", 1)])
    layers = [Convolution(4), Convolution(1, relu=False)]
    whole, parted, forgetful = (ConvNetwork.initial(layers) for _ in range(3))
    whole.train([image], targets, epochs=6, lr=0.5, lr_final=0.5)
    for _ in range(2):
        forgetful.moments = Moments()
        for network in (parted, forgetful):
            network.train([image], targets, epochs=3, lr=0.5, lr_final=0.5)
    np.testing.assert_allclose(parted.weights, whole.weights, atol=1e-6)
    assert np.abs(forgetful.weights - whole.weights).max() > 1e-3

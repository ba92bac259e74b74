import numpy as np
import pytest
from scipy.signal import correlate2d

from charrec import limit_threads
from charrec.errors import CharrecError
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


def test_muon_steps_along_the_gradient_with_all_its_singular_values_alike(random):
    image, target = np.float32(random.normal(size=(2, 16, 16)))
    targets = MapTargets([target[..., None]], [ChannelLoss("distance", 1)])
    layers = [Convolution(4), Convolution(6), Convolution(9, (1, 1)), Convolution(1, relu=False)]
    start, adam, muon = (ConvNetwork.initial(layers) for _ in range(3))
    for network in (adam, muon):
        network.train([image], targets, epochs=1, lr=1, weight_decay=0, muon=network is muon)
    # After one step, Adam's running mean is a multiple of the gradient.
    gradients = ConvNetwork(layers, adam.moments.mean).layer_weights()
    by_adam, by_muon = (
        ConvNetwork(layers, start.weights - one.weights).layer_weights() for one in (adam, muon)
    )
    for index in (0, 3):
        np.testing.assert_array_equal(by_muon[index], by_adam[index])
    rate = np.abs(by_adam[0]).max()
    for index in (1, 2):
        left, values, right = np.linalg.svd(gradients[index][1:], full_matrices=False)
        values /= np.linalg.norm(values)
        for _ in range(5):
            values = 3.4445 * values - 4.775 * values**3 + 2.0315 * values**5
        size = 0.2 * rate * np.sqrt(max(gradients[index][1:].shape))
        # Training also takes its mean off each kernel.
        step = by_muon[index][1:] - by_muon[index][1:].mean(axis=0)
        np.testing.assert_allclose(step, size * (left * values) @ right, atol=1e-3)


def varied_network(random):
    """Has every feature of a layer, and channels that fill no whole register. Strides make 4."""

    def layer(channels=None, **others):
        kernel, dilation = tuple(random.integers(1, 5, 2).tolist()), int(random.integers(1, 4))
        channels = channels or int(random.integers(8, 70))
        return Convolution(channels, kernel, dilation=dilation, **others)

    first, second = layer(stride=(2, 2)), layer(stride=(2, 2))
    layers = [
        first,
        second,
        layer(second.channels, skip=2),
        layer(first.channels, upscale=2, skip=1, relu=bool(random.integers(2))),
        layer(stride=(2, 1)),
        layer(3, upscale=int(random.integers(1, 4)), relu=False),
    ]
    network = ConvNetwork.initial(layers, int(random.integers(1000)))
    for weights in network.layer_weights():
        weights[0] = random.normal(0, 0.1, weights.shape[1])
    return network


def varied_images(random):
    sizes = [(4, 4), (8, 12), (8, 4), (8, 300), (8, 20), (132, 260), (4, 8)]
    return [np.float32(random.normal(0, random.choice([0.3, 1, 30]), size)) for size in sizes]


@pytest.mark.parametrize("seed", range(12))
def test_eight_bits_give_nearly_what_floats_give(seed):
    random = np.random.default_rng(seed)
    network, images = varied_network(random), varied_images(random)
    for found, expected in zip(network.quantised()(images), network(images), strict=True):
        assert (found.shape, found.dtype) == (expected.shape, expected.dtype)
        assert np.abs(found - expected).max() < 0.1 * np.abs(expected).max()
        assert np.linalg.norm(found - expected) < 0.06 * np.linalg.norm(expected)


def test_eight_bits_give_the_same_in_any_batch_and_on_any_number_of_threads(random):
    network, images = varied_network(random), varied_images(random)
    with limit_threads(1):
        alone = [network.quantised()([image])[0] for image in images]
    quantised = network.quantised()
    for order in (np.arange(len(images)), random.integers(len(images), size=20)):
        for index, found in zip(order, quantised([images[n] for n in order]), strict=True):
            np.testing.assert_array_equal(found, alone[index])


def test_eight_bits_take_silent_units_and_blank_images():
    network = ConvNetwork.initial([Convolution(4), Convolution(2, relu=False)])
    last = network.layer_weights()[1]
    last[0], last[1:, 0] = (2, -3), 0
    [found] = network.quantised()([np.zeros((3, 5), np.float32)])
    np.testing.assert_array_equal(found, np.broadcast_to([2, -3], (3, 5, 2)))
    assert network.quantised()([]) == []


def test_eight_bits_refuse_an_image_that_a_stride_does_not_divide(random):
    with pytest.raises(CharrecError, match="6 by 4 does not fit"):
        varied_network(random).quantised()([np.zeros((4, 6), np.float32)])

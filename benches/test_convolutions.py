import timeit

import numpy as np
import pytest

from charrec import limit_threads
from charrec.model import bundled_reader
from charrec.network.conv import ConvNetwork, Transcript

BATCH, STEPS, WIDTH, LENGTH = 48, 10, 160, 8


def torch_steps(torch, layers, images, labels):
    """The same layers, CTC and AdamW, in the faster of its two layouts of memory."""
    sizes = [1, *(layer.channels for layer in layers)]
    convolutions = torch.nn.ModuleList(
        torch.nn.Conv2d(
            inputs,
            one.channels,
            one.kernel,
            one.stride,
            (
                (one.kernel[0] - one.stride[0] + 1) // 2,
                one.dilation * ((one.kernel[1] - one.stride[1] + 1) // 2),
            ),
            (1, one.dilation),
        )
        for inputs, one in zip(sizes, layers, strict=False)
    )
    optimiser = torch.optim.AdamW(convolutions.parameters())

    def run(layout):
        convolutions.to(memory_format=layout)
        for batch, texts in zip(
            torch.from_numpy(images).split(BATCH),
            torch.from_numpy(labels.astype(int)).split(BATCH),
            strict=True,
        ):
            signals = [batch[:, None].to(memory_format=layout)]
            for layer, convolution in zip(layers, convolutions, strict=True):
                sums = convolution(signals[-1])
                sums = sums + signals[layer.skip] if layer.skip else sums
                signals.append(sums.relu() if layer.relu else sums)
            scores = signals[-1][:, :-4, 0].permute(2, 0, 1).log_softmax(2)
            optimiser.zero_grad()
            torch.nn.functional.ctc_loss(
                scores, texts, [WIDTH // 4] * BATCH, [LENGTH] * BATCH
            ).backward()
            optimiser.step()

    layouts = (torch.contiguous_format, torch.channels_last)
    return min(timeit.timeit(lambda layout=layout: run(layout), number=1) for layout in layouts * 2)


def test_a_training_step(report):
    torch = pytest.importorskip("torch")
    torch.set_num_threads(1)
    random, layers = np.random.default_rng(0), bundled_reader().recogniser.layers
    images = random.standard_normal((BATCH * STEPS, 32, WIDTH), np.float32)
    labels = random.integers(1, 90, (BATCH * STEPS, LENGTH), np.uint32)
    targets = [Transcript(one, np.full((LENGTH, 4), np.nan, np.float32)) for one in labels]
    network, best = ConvNetwork.initial(layers), {1: np.inf, 2: np.inf}
    for threads in [1, 2] * 3:
        with limit_threads(threads):
            seconds = timeit.timeit(
                lambda: network.train(list(images), targets, epochs=1, batch_size=BATCH, lr=1e-3),
                number=1,
            )
        # A run takes one more batch, to measure epoch 0.
        best[threads] = min(best[threads], seconds / (STEPS + 1))
    peer = torch_steps(torch, layers, images, labels) / STEPS
    report(
        "a step of the recogniser, beside PyTorch",
        peer / best[1],
        "x",
        at_least=1,
        beside=f"{1e3 * best[1]:.0f} ms against {1e3 * peer:.0f} ms",
    )
    report("a step of the recogniser, two threads", best[1] / best[2], "x", at_least=1.7)


@pytest.mark.parametrize(
    ("name", "size", "count"),
    [("short strips", (32, 60), 200), ("long strips", (32, 1200), 10), ("a tile", (768, 768), 1)],
)
def test_inference_in_eight_bits(report, name, size, count):
    model = bundled_reader()
    network = model.recogniser if size[0] == 32 else model.finder
    images = list(np.random.default_rng(0).standard_normal((count, *size), np.float32))
    quantised = network.quantised()

    def best(run, threads):
        with limit_threads(threads):
            return min(timeit.repeat(lambda: run(images), number=1, repeat=7))

    floats, one, two = best(network, 1), best(quantised, 1), best(quantised, 2)
    times = f"{1e3 * one:.0f} ms against {1e3 * floats:.0f} ms"
    report(f"8 bits beside f32, {name}", floats / one, "x", at_least=2.5, beside=times)
    report(f"8 bits, {name}, two threads", one / two, "x", at_least=1.7)

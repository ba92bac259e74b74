import io
import time

import numpy as np
import polars as pl
from PIL import Image, ImageFilter

import charrec
from benches.accuracy import accuracy
from benches.commands import cost_of
from charrec.data.images import fonts
from charrec.experiments.sweeps import ranking
from tests.outside import outside


def test_hidden_sizes_of_the_letters(report, tmp_path):
    command = (
        "sweep",
        "--task",
        "letters",
        "--hidden",
        "8:17",
        "--solver",
        "traingdx",
        "--repeats",
        10,
    )
    one, two = (
        cost_of(*command, "--threads", n, "--out", tmp_path / str(n)).seconds for n in (1, 2)
    )
    report("sweep of 100 runs: whole command", two, " s", at_most=20)
    report(
        "sweep of 100 runs: two cores beside one",
        one / two,
        "x",
        at_least=1.7,
        beside=f"{one:.1f} s on one",
    )


def test_printed_digits(report):
    model, random = charrec.train(task="printed", classic=True), np.random.default_rng(0)
    styles, clean, degraded = list(fonts.STYLES.values()), [], []
    for number in range(10):
        text = "".join(map(str, random.permutation(10)))
        face = fonts.open_font(fonts.default_font(), int(random.integers(36, 64)))
        picture = Image.fromarray(~fonts.render(face, " ".join(text), *styles[number % 4]))
        clean.append((charrec.read(picture, model).text, text))
        blurred = np.asarray(picture.filter(ImageFilter.GaussianBlur(1.2)))
        noisy = (blurred + random.normal(0, 12, blurred.shape)).clip(0, 255).astype(np.uint8)
        Image.fromarray(noisy).save(compressed := io.BytesIO(), "JPEG", quality=40)
        degraded.append((charrec.read(Image.open(compressed), model).text, text))
    epochs = f"{model.history.passes[0].record.epochs} epochs"
    report("printed, classic: clean pictures", accuracy(clean), "%", at_least=100, beside=epochs)
    report("printed, classic: blurred, noisy and compressed", accuracy(degraded), "%", at_least=98)


def test_few_samples_with_flips(report):
    splits = {
        "data": outside("folders/mouse-drawn"),
        "per_class": 6,
        "test_per_class": 3,
        "repeats": 20,
    }
    started = time.perf_counter()
    classic = ranking(
        charrec.sweep(
            **splits,
            classic=True,
            hidden="8:24",
            genetic="none,after",
            test_noise="0,0.05,0.1,0.15,0.2",
        )
    )
    report("few samples, classic: 680 runs", time.perf_counter() - started, " s")
    for (level,), rows in classic.sort("test_noise").group_by("test_noise", maintain_order=True):
        means = dict(rows.group_by("genetic").agg(100 * pl.col("test").mean()).rows())
        beside = f"without the genetic stage {means['none']:.1f}"
        report(
            f"few samples, classic: mean over sizes, flips {level:g}",
            means["after"],
            "%",
            beside=beside,
        )
    report(
        "few samples, default recipe",
        100 * charrec.sweep(**splits)["test"].mean(),
        "%",
        at_least=92,
    )


def test_svm_beside_bp(report):
    table = ranking(charrec.sweep(data=outside("folders/svm-case-study"), classifier="bp,svm"))
    right = {name: 30 * share for name, share in table.select("classifier", "test").rows()}
    report(
        "svm-case-study: SVM, right of 30",
        right["svm"],
        at_least=29,
        beside=f"BP {right['bp']:.1f}",
    )


def test_svm_on_all_of_mnist(report):
    started = time.perf_counter()
    model = charrec.train(data=outside("mnist"), classifier="svm", features="direction")
    beside = f"{time.perf_counter() - started:.0f} s"
    report(
        "MNIST: SVM test error",
        100 - 100 * charrec.evaluate(model, outside("mnist")).accuracy,
        "%",
        at_most=0.6,
        beside=beside,
    )

import logging
import os
import signal

import numpy as np
import pytest
from hypothesis import HealthCheck, settings
from PIL import Image

import charrec
from charrec.cli import main
from tests.drawings import handwritten
from tests.manual import Result

settings.register_profile(
    "quick",
    max_examples=60,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile("long", settings.get_profile("quick"), max_examples=3000)
settings.load_profile("quick")

# onnxruntime reports its use to its maker unless this is set before it loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
# A shell starts background jobs deaf to Ctrl-C, which some tests send.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run(capsys, monkeypatch):
    """Runs the command line in this process. An exception that it lets through fails the test."""
    log = logging.getLogger("charrec")
    for name in ("handlers", "propagate", "level"):
        monkeypatch.setattr(log, name, getattr(log, name))

    def run(*arguments):
        with pytest.raises(SystemExit) as ending:
            main(list(map(str, arguments)))
        return Result(ending.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.fixture(scope="session")
def letters_model():
    return charrec.train(task="letters")


@pytest.fixture(scope="session")
def digits_model():
    return charrec.train(task="digits", hidden=96, distorted=40)


@pytest.fixture(scope="session")
def digit_folder(tmp_path_factory):
    """A folder a class of the digits 0, 1 and 2, dark on white, in train/ and test/."""
    folder = tmp_path_factory.mktemp("digits")
    for part, count, seed in (("train", 5, 1), ("test", 3, 2)):
        for number, (pixels, label) in enumerate(
            zip(*handwritten("012" * count, seed), strict=True)
        ):
            (folder / part / label).mkdir(parents=True, exist_ok=True)
            Image.fromarray(~pixels).save(folder / part / label / f"{number}.png")
    return folder

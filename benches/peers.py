"""Other readers, where they are installed, each on one thread."""

import os
import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image, ImageOps

# RapidOCR reads a crop that is lower than this better without its detector.
_ONE_LINE = 160


def rapidocr():
    """A function from a file to its text, without the step that turns lines."""
    threads = {f"EngineConfig.onnxruntime.{kind}_op_num_threads": 1 for kind in ("intra", "inter")}
    engine = pytest.importorskip("rapidocr").RapidOCR(
        params=threads | {"Global.log_level": "error"}
    )

    def read(path, is_one_line=False):
        pixels = np.asarray(ImageOps.exif_transpose(Image.open(path)).convert("RGB"))
        finds = not (is_one_line and len(pixels) < _ONE_LINE)
        return " ".join(engine(pixels[..., ::-1], use_det=finds, use_cls=False).txts or ())

    return read


def tesseract(path):
    """The text of a page, by the whole command with its default settings."""
    if not shutil.which("tesseract"):
        pytest.skip("needs tesseract on the path")
    environment = os.environ | {"OMP_THREAD_LIMIT": "1"}
    done = subprocess.run(
        ["tesseract", path, "-"], env=environment, capture_output=True, check=True
    )
    return done.stdout.decode()

import sys

import numpy as np
import pytest
from PIL import Image, ImageOps

from charrec import CharrecError
from charrec.data.images.pictures import read_character, read_characters
from charrec.features import extract
from tests.drawings import handwritten
from tests.outside import outside

INK = Image.fromarray(handwritten("4")[0][0]).resize((120, 120), Image.Resampling.BICUBIC)
DARK = ImageOps.invert(INK)


def on_clear_ground(colour):
    picture = Image.new("RGBA", INK.size, colour)
    picture.putalpha(INK)
    return picture


def off_centre():
    paper = Image.new("L", (3000, 2000), 255)
    paper.paste(DARK.resize((600, 600)), (2200, 100))
    return paper


FORMS = {
    "a.jpg": DARK,
    "a.bmp": DARK.convert("RGB"),
    "a.gif": DARK,
    "a.webp": DARK,
    "light.png": INK,
    "palette.png": DARK.convert("RGB").quantize(16),
    "one-bit.tif": DARK.convert("1", dither=Image.Dither.NONE),
    "sixteen-bit.png": Image.fromarray(np.asarray(DARK, np.uint16) * 257),
    "twelve-bit.tif": Image.fromarray(np.asarray(DARK, np.uint16) * 16),
    "float.tif": Image.fromarray(np.asarray(DARK, np.float32) / 255),
    "cmyk.jpg": DARK.convert("CMYK"),
    "black-on-clear.png": on_clear_ground("black"),
    "white-on-clear.png": on_clear_ground("white"),
    "faint.png": ImageOps.colorize(INK, (150, 150, 150), (120, 120, 120)),
    "yellow.png": ImageOps.colorize(INK, "white", "yellow"),
    "off-centre.png": off_centre(),
}


def assert_is_the_drawing(path):
    assert np.corrcoef(extract([read_character(path)[0], np.asarray(INK)]))[0, 1] > 0.96


@pytest.mark.parametrize("name", FORMS)
def test_images_as_they_come(name):
    FORMS[name].save(name)
    assert_is_the_drawing(name)


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.tif", "a.webp"])
def test_exif_rotation_is_obeyed_once(name):
    exif = Image.Exif()
    exif[0x0112] = 6
    DARK.rotate(90).resize((1100, 1200)).save(name, exif=exif)
    assert_is_the_drawing(name)


def test_a_wrong_extension_does_not_matter():
    DARK.save("a.png", "JPEG")
    assert_is_the_drawing("a.png")


def test_heic_needs_its_extra(monkeypatch):
    pytest.importorskip("pillow_heif").from_pillow(DARK.convert("RGB")).save("a.heic")
    assert_is_the_drawing("a.heic")
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    with pytest.raises(CharrecError, match=r"\.\[heic\]"):
        read_character("a.heic")[0]


def test_bad_files_are_named(tmp_path):
    DARK.save("cut.png")
    (tmp_path / "cut.png").write_bytes((tmp_path / "cut.png").read_bytes()[:200])
    (tmp_path / "text.png").write_text("hello")
    Image.new("1", (20_000, 20_000)).save("huge.png")
    causes = {
        "cut.png": "damaged",
        "text.png": "not an image",
        "no.png": "No such file",
        "huge.png": "over the limit",
    }
    for (name, cause), error in zip(causes.items(), read_characters(list(causes)), strict=True):
        assert str(error).startswith(f"{name}: {cause}")


def test_every_file_of_the_public_suites_opens():
    files = [
        path for path in outside("formats").rglob("*.*") if path.suffix in (".png", ".bmp", ".jpg")
    ]
    assert len(files) > 50
    faults = [str(one) for one in read_characters(files) if isinstance(one, CharrecError)]
    # Pillow takes only the usual bit fields of BMP.
    assert all("rgb32bf.bmp: damaged" in fault for fault in faults)


def test_the_eight_orientations_agree():
    first, *others = (
        read_character(path)[0].astype(int)
        for path in sorted(outside("formats/exif").glob("*.jpg"))
    )
    assert len(others) == 7
    assert all(abs(first - other).mean() < 5 for other in others)

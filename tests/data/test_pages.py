"""Files of pages as scanners, faxes, phones and PDF programs write them."""

import struct
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, TiffImagePlugin

import charrec
from charrec import DataError
from charrec.data import load_dataset
from charrec.data.images.pages import open_document
from charrec.features import extract
from tests.drawings import handwritten, typeset


def texts(name):
    return [reading.text for reading in charrec.read_pages(name)]


def test_every_page_of_a_tiff_is_a_sample(run):
    first, *others = (Image.fromarray(~pixels) for pixels in handwritten("20473")[0])
    for label in "ab":
        Path(label).mkdir()
        first.save(f"{label}/five.tif", save_all=True, append_images=others)
    assert "".join(charrec.load().predict(["a/five.tif"], "digits")) == "20473"
    assert len(run("predict", "a/five.tif", "--csv", "-").out.splitlines()) == 1 + 5
    assert len(load_dataset(".")) == 10


@pytest.mark.parametrize("name", ["a.gif", "a.webp", "a.png", "a.avif"])
def test_every_frame_is_a_page(name):
    numbers = ["305", "748", "926"]
    first, *others = frames = [typeset(number).crop((0, 0, 128, 96)) for number in numbers]
    first.save(name, save_all=True, append_images=others, lossless=True, quality=100)
    assert texts(name) == numbers
    # The threads of a batch ask for pages in any order.
    with open_document(name) as document:
        pages = {index: document.page(index) for index in (1, 0, 2, 1)}
    for index, page in pages.items():
        np.testing.assert_allclose(
            np.asarray(page.picture.convert("L"), int), frames[index], atol=8
        )


def test_what_is_skipped_in_a_folder_is_named(run):
    Path("pile").mkdir()
    typeset("305").save("pile/a.png")
    for name in [*(f"{n}.txt" for n in range(30)), "meter.mp4", "walk.MOV"]:
        Path("pile", name).touch()
    result = run("read", "pile")
    assert (result.code, result.out) == (0, "305\n")
    assert "meter.mp4" in result.err
    assert "walk.MOV" in result.err


def test_a_fax_gets_square_pixels():
    picture = typeset("48206 3957", 44)
    picture.resize((picture.width, picture.height * 98 // 204)).save("fax.tif", dpi=(204, 98))
    reading = charrec.read("fax.tif")
    assert reading.text == "48206 3957"
    np.testing.assert_allclose(reading.words[0].box, charrec.read(picture).words[0].box, atol=4)


def test_a_thumbnail_is_not_a_page():
    with Path("a.tif").open("w+b") as file, TiffImagePlugin.AppendingTiffWriter(file) as pages:
        for size, is_reduced in ((40, 0), (14, 1)):
            typeset("305", size).save(pages, "TIFF", tiffinfo={254: is_reduced})
            pages.newFrame()
    assert texts("a.tif") == ["305"]


@pytest.mark.parametrize(
    "exif",
    [b"Exif\0\0II*\0\xff\xff\xff\x7f", b"Exif\0\0nonsense", b"Exif\0\0MM\0*\0\0\0\x08\0\x09\x01"],
)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_broken_metadata_does_not_refuse_good_pixels(exif):
    typeset("305").save("a.jpg", exif=exif)
    assert texts("a.jpg") == ["305"]


def test_a_phones_mpo_is_one_page():
    typeset("305").save("a.jpg", "MPO", save_all=True, append_images=[typeset("7")])
    assert texts("a.jpg") == ["305"]


def test_what_was_typed_into_a_pdf_form_is_read():
    font = "<</Font<</Helv<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    objects = [
        f"<</Type/Catalog/Pages 2 0 R/AcroForm<</Fields[4 0 R]/NeedAppearances true/DR{font}>>>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 200 80]/Annots[4 0 R]>>",
        "<</Type/Annot/Subtype/Widget/FT/Tx/T(a)/V(48263)"
        "/Rect[20 20 180 50]/F 4/DA(/Helv 14 Tf 0 g)>>",
    ]
    body = "".join(f"{n} 0 obj\n{one}\nendobj\n" for n, one in enumerate(objects, 1))
    Path("a.pdf").write_text(f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF\n")
    assert texts("a.pdf") == ["48263"]


def test_emnist_is_set_upright():
    images = handwritten("27")[0]
    header = struct.pack(">4I", 0x803, *images.shape)
    Path("emnist-images-idx3-ubyte").write_bytes(header + images.swapaxes(1, 2).tobytes())
    Path("emnist-labels-idx1-ubyte").write_bytes(struct.pack(">2I2B", 0x801, 2, 2, 7))
    np.testing.assert_array_equal(load_dataset("emnist-images-idx3-ubyte").images, images)


@pytest.mark.parametrize("use", [extract, lambda pixels: charrec.load().predict(pixels)])
def test_one_colour_image_or_many_narrow_ones_is_never_guessed(use):
    with pytest.raises(DataError, match=r"\(10, 5, 3\)"):
        use(np.ones((10, 5, 3)))

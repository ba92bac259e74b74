"""Searchable PDFs and hOCR, made of pages whose words are given."""

import io
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pypdfium2
import pytest
from PIL import Image, ImageOps

import charrec
from charrec.data.images.pages import only_page
from charrec.document import Document
from charrec.errors import CharrecError
from tests.documents import form_page, table, table_page, text_page
from tests.drawings import typeset
from tests.pdfs import image, pdf, placed, stream, text

PAPER = np.full((200, 400), 255, np.uint8)


def on(source, page, size=(400, 200), turned=0):
    content = replace(page.content, turned=turned) if turned else page.content
    return replace(page, source=source, size=size, content=content)


def as_pdf(*pages):
    return Document(pages).to_bytes("pdf")


def text_of(content, index=0):
    with pypdfium2.PdfDocument(content) as document:
        return document[index].get_textpage().get_text_range().split()


def drawn_text(content):
    """The box around the invisible text, in pixels, once that is all there is and is shown."""
    with pypdfium2.PdfDocument(content) as document:
        page = document[0]
        for one in page.get_objects():
            pypdfium2.raw.FPDFPageObj_SetIsActive(one, isinstance(one, pypdfium2.PdfTextObj))
            pypdfium2.raw.FPDFTextObj_SetTextRenderMode(one, 0)
        return ImageOps.invert(page.render(300 / 72).to_pil().convert("L")).getbbox()


def pixels_of(source):
    return np.asarray(only_page(source, "").picture.convert("L"), int)


@pytest.mark.parametrize(("orientation", "turned"), list(enumerate([0, 90, 180, 270] * 2, 1)))
def test_a_jpeg_keeps_its_bytes_and_stands_upright_under_its_text(orientation, turned, random):
    exif, jpeg = Image.Exif(), io.BytesIO()
    exif[274] = orientation
    blocks = Image.fromarray(random.integers(256, size=(5, 8, 3), dtype=np.uint8))
    blocks.resize((320, 200)).save(jpeg, "JPEG", exif=exif)
    upright = only_page(jpeg.getvalue(), "").turned(turned).picture
    content = as_pdf(on(jpeg.getvalue(), text_page("a", "HE HE|HE"), upright.size, turned))
    assert jpeg.getvalue() in content
    assert np.abs(pixels_of(content) - pixels_of(np.asarray(upright))).mean() < 1
    np.testing.assert_allclose(drawn_text(content), (0, 0, 200, 80), atol=8)


@pytest.mark.parametrize("mode", ["1", "L", "RGB"])
def test_other_pictures_lose_nothing_and_keep_their_size(mode, random):
    noise = Image.fromarray(random.integers(256, size=(200, 400, 3), dtype=np.uint8))
    noise.convert(mode).save("scan.png", dpi=(200, 200))
    content = as_pdf(on(Path("scan.png"), text_page("scan.png", "word")))
    np.testing.assert_array_equal(pixels_of(content), pixels_of("scan.png"))
    assert pypdfium2.PdfDocument(content)[0].get_size() == pytest.approx((144, 72), abs=0.1)


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_a_pdf_keeps_its_page_and_loses_an_earlier_ocr(rotation, random):
    scan = image(random.integers(256, size=(400, 400), dtype=np.uint8))
    group = stream("/Subtype/Form/BBox[0 0 96 96]", text(9, "older", 3).encode())
    drawing = placed("X5", 96, 96) + text(9, "old", 3) + "/X6 Do 2 0 0 2 5 5 cm"
    original = pdf((96, 96), drawing, scan, group, entries=f"/Rotate {rotation}")
    content = as_pdf(on(original, text_page("a", "HE HE|HE"), (400, 400)))
    np.testing.assert_array_equal(pixels_of(content), pixels_of(original))
    assert text_of(content) == ["HE"] * 3
    np.testing.assert_allclose(drawn_text(content), (0, 0, 200, 80), atol=8)


def test_a_page_that_cannot_be_written_again_is_kept_whole():
    shading = (
        "/Shading<</S<</ShadingType 2/ColorSpace/DeviceGray/Coords[0 0 96 0]"
        "/Function<</FunctionType 2/Domain[0 1]/C0[0]/C1[1]/N 1>>>>>>"
    )
    original = pdf((96, 48), "/S sh " + text(9, "old", 3), resources=shading)
    content = as_pdf(on(original, text_page("a", "new")), on(PAPER, text_page("b", "next")))
    first = pypdfium2.PdfDocument(content)[0].render().to_pil()
    assert first == pypdfium2.PdfDocument(original)[0].render().to_pil()
    assert "new" in "".join(text_of(content))
    assert text_of(content, 1) == ["next"]


def test_a_pdfs_own_words_are_not_written_twice():
    document = charrec.read_document(pdf((100, 40), text(12, "Total, 48263")))
    assert text_of(document.to_bytes("pdf")) == ["Total,", "48263"]


ODD = "Dvořák 東京 (a\\b) <b>&amp; =1+1"


def test_corrections_and_any_character_are_searchable():
    page = on(PAPER, text_page("a", "first wrong? gone|last"))
    content = as_pdf(page.corrected(1, ODD + " \x1b\ud800").corrected(2, ""))
    assert text_of(content) == ["first", *ODD.split(), r"\x1b\ud800", "last"]
    np.testing.assert_array_equal(pixels_of(content), PAPER)
    assert len(content) < 20_000


def test_cells_and_fields_are_searchable():
    content = as_pdf(on(PAPER, table_page("a", "x _ y|1 2 3")), on(PAPER, form_page("b", n="42")))
    assert (text_of(content), text_of(content, 1)) == (list("xy123"), ["42"])


def test_a_table_in_a_form_is_searchable():
    page = form_page("a", n="42")
    page.fields["plants"] = table("_ x|1 2")
    assert sorted(text_of(as_pdf(on(PAPER, page)))) == ["1", "2", "42", "x"]


def test_hocr_is_xml_with_boxes_and_confidences():
    page = on(None, text_page('a";<b>\n.png', "first wrong?|last")).corrected(2, ODD + " \0")
    root = ElementTree.fromstring(Document((page, page)).to_bytes("hocr"))
    pages = root.findall(".//*[@class='ocr_page']")
    assert pages[1].get("title") == r'image "a%22%3B<b>\n.png"; bbox 0 0 400 200; ppageno 1'
    first, second = pages[0].findall(".//*[@class='ocr_line']")
    assert first.get("title") == "bbox 0 0 200 40; baseline 0.0000 0"
    assert [(word.text, word.get("title")) for word in first] == [
        ("first", "bbox 0 0 100 40; x_wconf 99"),
        ("wrong", "bbox 100 0 200 40; x_wconf 50"),
    ]
    assert [word.text for word in second] == [*ODD.split(), r"\x00"]


@pytest.fixture
def scan():
    typeset("48263", 36).save("scan.png")
    return "scan.png"


def test_the_command_and_python_write_the_same(run, scan):
    result = run("read", scan, scan, "--pdf", "out.pdf", "--hocr", "out.hocr")
    assert (result.code, result.out) == (0, "")
    charrec.read_document([scan, scan]).save("saved.json")
    document = Document.load("saved.json")
    assert Path("out.hocr").read_bytes() == document.to_bytes("hocr")
    for content in (Path("out.pdf").read_bytes(), document.to_bytes("pdf")):
        assert text_of(content) == text_of(content, 1) == ["48263"]


def test_an_open_file_is_kept_for_the_pdf(scan):
    with Path(scan).open("rb") as file:
        document = charrec.read_document(file)
    assert text_of(document.to_bytes("pdf")) == ["48263"]


@pytest.mark.parametrize("kind", ["pdf", "hocr"])
def test_only_an_earlier_output_is_replaced(run, scan, kind):
    out, document = Path(f"out.{kind}"), charrec.read_document(scan)
    document.save(out)
    assert run("read", scan, f"--{kind}", out).code == 0
    theirs = out.read_bytes().replace(b'"charrec"', b'"other"') + b"9 0 obj 1 endobj\n%%EOF\n"
    out.write_bytes(theirs)
    assert run("read", scan, f"--{kind}", out).code == 2
    with pytest.raises(CharrecError, match="exists"):
        document.save(out)
    assert out.read_bytes() == theirs


def test_an_input_is_never_replaced(run, scan):
    run("read", scan, "--pdf", "out.pdf")
    assert "also uses" in run("read", "out.pdf", "--pdf", "out.pdf").err
    with pytest.raises(CharrecError, match="also uses"):
        charrec.read_document("out.pdf").save("out.pdf")


def test_a_source_that_has_changed_is_named(scan):
    document = charrec.read_document(scan)
    Image.new("L", (50, 300)).save(scan)
    with pytest.raises(CharrecError, match=r"scan\.png: it has changed"):
        document.save("out.pdf")
    assert not Path("out.pdf").exists()

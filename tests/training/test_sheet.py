import numpy as np
import pytest
from PIL import Image

import charrec
from charrec.data.images import fonts
from charrec.training.sheet import SheetError, cut_sheet
from tests.drawings import page


@pytest.mark.parametrize("symbols", ["ABC", "ЖыΩ§", "1÷É"])
def test_a_sheet_teaches_its_symbols(symbols):
    sheet = page("|".join([symbols] * 4), gap=0.7, degrees=3, shadow=0.3, unevenness=0.05)
    model = charrec.train(data=sheet, text=symbols, hidden=96)
    assert model.history.samples == 4 * len(symbols)
    assert charrec.read(page(symbols[::-1] * 2, gap=0.35), model).text == symbols[::-1] * 2


def test_flat_symbols_and_several_sheets(run):
    face = fonts.open_font(fonts.default_font())
    for name in ("a.png", "b.png"):
        Image.fromarray(~np.vstack([fonts.render(face, "x  =  Ω  +  7")] * 2)).save(name)
    assert (
        "Found 20 images"
        in run("train", "--data", "a.png", "--data", "b.png", "--text", "x=Ω+7", "--out", "m").err
    )
    assert run("read", "a.png", "--model", "m").out.replace(" ", "") == "x=Ω+7\n" * 2
    assert "(10 of 10" in run("eval", "--data", "a.png", "--text", "x=Ω+7", "--model", "m").out


def test_labels_may_be_words():
    model = charrec.train(data=page("★☾→|★☾→", gap=0.7), text="star moon arrow", hidden=96)
    assert charrec.read(page("→★★☾", gap=0.4), model).text == "arrow star star moon"


def test_lines_may_differ_touch_and_lie_sideways():
    dataset = cut_sheet(np.rot90(page("24573|ABKFR", gap=0.0)), "2 4 5 7 3|ABKFR")
    assert "".join(dataset.labels) == "24573ABKFR"
    assert "".join(charrec.load().predict(dataset.images)) == "24573ABKFR"


@pytest.mark.parametrize(
    ("written", "text", "message"),
    [
        ("ABC|AB|ABC", "ABC", "line 2 has 2 characters, not 3"),
        ("ΩЖ§|ΩЖ§|ΩЖЖ§", "ΩЖ§", "line 3 has 4 characters, not 3"),
        ("AB|CD", "AB|CD|EF", "2 lines were found, not 3"),
        ("ΩЖ§&|ΩЖ§&|ΩΩЖ§", "ΩЖ§&", "line 3 looks shifted from character 2"),
        (" ", "AB", "0 lines were found"),
    ],
)
def test_labels_are_never_shifted_silently(written, text, message):
    with pytest.raises(SheetError, match=message):
        cut_sheet(page(written, gap=0.6), text)


def test_a_mismatch_leaves_a_picture_and_no_model(run, tmp_path):
    Image.fromarray(page("ABC|AB")).save("sheet.png")
    result = run("train", "--data", "sheet.png", "--text", "ABC")
    assert result.code == 2
    assert "sheet-found.png shows what was found" in result.err
    assert [path.name for path in tmp_path.glob("*/*")] == ["sheet-found.png"]

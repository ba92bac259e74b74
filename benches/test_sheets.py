"""Tables, patterns and forms."""

import numpy as np
import pytest
from PIL import Image
from stdnum import luhn

import charrec
from benches import sheets
from benches.pages import listed, pages_of, timed
from charrec.data import load_dataset
from charrec.data.images.pages import PageImage, only_page
from charrec.evaluation.tables import outcomes
from charrec.layout.forms import FormReader, load_form
from charrec.reading import open_reader
from tests import forms, styles
from tests.drawings import photographed
from tests.outside import outside
from tests.pages import Troubles, draw_page


def report_time(report, what, seconds, sources):
    plain = timed(charrec.read, sources)[1]
    report(f"{what}: time beside plain read", sum(seconds) / sum(plain), "x", at_most=1.5)


@pytest.mark.parametrize(
    ("name", "load", "targets"),
    [("pages-2", sheets.pages_2, (92,)), ("pages-3", sheets.pages_3, (88, 3, 25))],
)
def test_tables(report, name, load, targets):
    pages = load()
    found, seconds = timed(lambda page: charrec.read_tables(page.path), pages)
    cells = [
        one
        for tables, page in zip(found, pages, strict=True)
        for one in outcomes(tables, page.truth)
    ]
    sheets.report_cells(report, f"{len(pages)} tables of {name}", cells, *targets)
    report_time(report, f"tables of {name}", seconds, [page.path for page in pages])


def test_displays(report):
    pages = pages_of("pages-2", "display")
    found, seconds = timed(
        lambda page: charrec.read(page["path"], pattern="number", largest=True), pages
    )
    right = [one.text == page["text"] for one, page in zip(found, pages, strict=True)]
    report(
        "displays, --pattern number --largest: exact",
        100 * np.mean(right),
        "%",
        at_least=70,
        beside=f"{sum(right)} of {len(right)}",
    )
    report_time(report, "patterns", seconds, [page["path"] for page in pages])


def test_real_forms(report, tmp_path):
    right, unflagged = [], []
    for name in ("forms/grade-column", "forms/olympiad-sheet"):
        fields = (
            "[fields.{name}]\nbox = [{left}, {top}, {right}, {bottom}]\npattern = '\\d+'\n".format(
                **field
            )
            for field in listed(f"{name}/fields.tsv")
        )
        (tmp_path / "form.toml").write_text(
            f"reference = '{outside(name) / '01.jpg'}'\n{''.join(fields)}"
        )
        reader = FormReader(open_reader(), load_form(tmp_path / "form.toml"))
        for truth in listed(f"{name}/truth.tsv"):
            found = reader.read(only_page(outside(name) / truth["file"], ""))
            right += [cell.text == truth[field] for field, cell in found.items()]
            unflagged += [
                cell.text != truth[field] and not cell.doubtful for field, cell in found.items()
            ]
    report(
        "real forms: fields right",
        100 * np.mean(right),
        "%",
        at_least=90,
        beside=f"{sum(right)} of {len(right)}",
    )
    report("real forms: wrong without doubt", 100 * np.mean(unflagged), "%")


@pytest.mark.parametrize("hands", ["swiss-digits", "mnist"])
def test_generated_forms(report, tmp_path, monkeypatch, hands):
    monkeypatch.chdir(tmp_path)
    random, writing = (
        np.random.default_rng(0),
        styles.Handwriting([(load_dataset(outside(hands), "test"), 1)]),
    )
    reader = FormReader(
        open_reader(), load_form(forms.save_form(text=forms.FORM + "pattern = '\\d+'"))
    )
    truths, pages = [], []
    for seed in range(100):
        style, number = writing.style(random), str(random.integers(10**6, 10**7))
        room = str(random.integers(1000)) * (seed % 4 > 0)
        truths.append(
            {
                "card": number + luhn.calc_check_digit(number),
                "amount": f"{random.uniform(0, 999):.2f}",
                "room": room,
            }
        )

        def write(text, style=style):
            return Image.fromarray(
                ~draw_page([text], style, Troubles(32, 0.15, 0.05), random)[0][..., 0]
            )

        filled = forms.filled(**truths[-1], write=write)
        pages.append(photographed(filled, seed, random.normal(0, 5), zoom=random.uniform(0.8, 1.6)))
    found, seconds = timed(lambda picture: reader.read(PageImage(picture)), pages)
    marks = np.array(
        [
            (cell.text == truth[name], cell.doubtful)
            for fields, truth in zip(found, truths, strict=True)
            for name, cell in fields.items()
        ]
    )
    report(f"forms in {hands}: fields right", 100 * marks[:, 0].mean(), "%", at_least=97)
    report(
        f"forms in {hands}: wrong without doubt",
        100 * (~marks.any(axis=1)).mean(),
        "%",
        at_most=0.5,
    )
    report(f"forms in {hands}: doubtful", 100 * marks[:, 1].mean(), "%")
    report_time(report, f"forms in {hands}", seconds, pages)

"""Tables, patterns and forms."""

from datetime import date, timedelta

import numpy as np
import pytest
from PIL import Image
from stdnum import luhn

import charrec
from benches import sheets
from benches.pages import listed, pages_of, timed
from charrec.data import load_dataset
from charrec.data.images.pages import PageImage, only_page
from charrec.evaluation.scores import Outcome
from charrec.evaluation.tables import outcomes
from charrec.layout.forms import FormReader, load_form
from charrec.reading import open_reader
from tests import forms, styles
from tests.drawings import photographed
from tests.outside import outside
from tests.pages import Troubles, draw_page
from tests.questionnaires import CHOICES, Questionnaire, texts_of

QUESTIONNAIRES = range(1000, 1040)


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


def pen(style, random):
    def write(text):
        pixels = draw_page([text], style, Troubles(32, 0.15, 0.05), random)[0]
        return Image.fromarray(~pixels[..., 0])

    return write


def report_fields(report, what, found, right):
    """Empty ones count too."""
    for name, count, target in (
        ("right", sum(one.is_right for one in found), {"at_least": right}),
        (
            "wrong without doubt",
            sum(not (one.is_right or one.doubtful) for one in found),
            {"at_most": 0.5},
        ),
        ("doubtful", sum(one.doubtful for one in found), {}),
    ):
        beside = f"{count:,} of {len(found):,}"
        report(f"{what}: {name}", 100 * count / len(found), "%", beside=beside, **target)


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
        filled = forms.filled(**truths[-1], write=pen(style, random))
        pages.append(photographed(filled, seed, random.normal(0, 5), zoom=random.uniform(0.8, 1.6)))
    found, seconds = timed(lambda picture: reader.read(PageImage(picture)), pages)
    cells = [
        Outcome(truth[name], cell.text, cell.doubtful)
        for fields, truth in zip(found, truths, strict=True)
        for name, cell in fields.items()
    ]
    report_fields(report, f"forms in {hands}", cells, 97)
    report_time(report, f"forms in {hands}", seconds, pages)


@pytest.mark.parametrize("hands", ["swiss-digits", "mnist"])
def test_generated_comb_dates(report, tmp_path, monkeypatch, hands):
    monkeypatch.chdir(tmp_path)
    random, reader, cells = np.random.default_rng(0), open_reader(), []
    writing = styles.Handwriting([(load_dataset(outside(hands), "test"), 1)])
    for seed, template in enumerate(["##/##/####", "## ## ####", "########"] * 2):
        form = forms.Column(seed)
        blank, box = form.comb(template)
        read = FormReader(reader, load_form(forms.save_boxes(blank, [box], "date"))).read
        for copy in range(20):
            day = date(1950, 1, 1) + timedelta(int(random.integers(30_000)))
            page, _ = form.comb(template, f"{day:%d%m%Y}", write=pen(writing.style(random), random))
            cell = read(PageImage(photographed(page, copy, random.normal(0, 5))))["f0"]
            cells.append(Outcome(f"{day:%d/%m/%Y}", cell.text, cell.doubtful))
    report_fields(report, f"comb dates in {hands}", cells, 97)


def test_generated_marks(report, tmp_path, monkeypatch):
    """Squares, rings and grids. Some are lettered or tinted, and some references are filled in."""
    monkeypatch.chdir(tmp_path)
    reader, boxes, answers = open_reader(), [], []
    for seed in QUESTIONNAIRES:
        is_lettered = seed % 7 == 5
        form = Questionnaire(seed, is_lettered=is_lettered, tint=215 if seed % 7 == 6 else 255)
        reference = form.page(form.answers() if seed % 3 == 2 and not is_lettered else None)
        read = FormReader(reader, load_form(form.save(reference))).read
        for _ in range(3):
            marks = form.answers()
            for question, cell in read(PageImage(form.scanned(form.page(marks)))).items():
                answers.append(Outcome(texts_of(marks)[question], cell.text, cell.doubtful))
                boxes += [
                    Outcome(str((question, one) in marks), str(one in cell.text), cell.doubtful)
                    for one in CHOICES
                ]
    report_fields(report, "tick boxes", boxes, 99.5)
    report_fields(report, "fields of four choices", answers, 99.5)

"""Series of sheets: a field survey in pencil, and printed tables of the weather."""

import charrec
from benches import sheets
from benches.commands import cost_of
from charrec.evaluation.tables import outcomes
from tests.drawings import table_picture
from tests.outside import outside


def test_fort_william(report):
    found = [
        one
        for sheet in sheets.fort_william()
        for one in outcomes(charrec.read_tables(sheet.path), sheet.truth)
    ]
    sheets.report_cells(report, "fort-william", found, right=98, silent=0.5, flagged=6)


def test_field_survey_page_by_page(report):
    found = []
    for file in sheets.CENSUSES:
        pages = charrec.read_document(outside("field-survey") / file, table=True).pages
        for number, plants in sheets.census(file).items():
            rows = [row for table in pages[number].tables for row in table.rows]
            found += sheets.census_outcomes(file, [(rows, plants)])
    sheets.report_cells(report, "field-survey, page by page", found)


def test_field_survey_stacked(report):
    """A page that is not in the first stack counts as missing."""
    found = []
    for file in sheets.CENSUSES:
        stack = charrec.read_document(outside("field-survey") / file, stack=True).tables[0]
        rows = list(zip(stack.sources, stack.rows, strict=True))
        parts = [
            ([row for source, row in rows if source.page == number], plants)
            for number, plants in sheets.census(file).items()
        ]
        found += sheets.census_outcomes(file, parts)
    sheets.report_cells(report, "field-survey, stacked", found, right=97.5, silent=0.5, flagged=10)


def test_the_columns_of_the_last_census(report):
    document = charrec.read_document(outside("field-survey/ff3-1104-2009.pdf"), stack=True)
    widths = [[len(table.rows[0]) for table in page.tables] for page in document.pages]
    report("field-survey, 2009: pages with 17 columns", widths.count([17]), at_least=9)


def test_a_long_stack(report, tmp_path):
    rows = [[str(100 + 7 * y + x) for x in range(6)] for y in range(20)]
    picture, costs = table_picture([list("ABCDEF"), *rows], cell=(100, 40)), []
    for count in (100, 1000):
        pages = tmp_path / f"{count}.tif"
        picture.save(
            pages, save_all=True, append_images=[picture] * (count - 1), compression="tiff_lzw"
        )
        costs.append(cost_of("read", pages, "--stack", "--xlsx", tmp_path / f"{count}.xlsx"))
    few, many = costs
    report("a stack of 1,000 pages: time beside 100", many.seconds / few.seconds, "x", at_most=10.5)
    report("a stack of 1,000 pages of 126 cells: memory", many.megabytes, " MB", at_most=1000)

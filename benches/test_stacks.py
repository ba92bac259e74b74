"""Series of sheets: a field survey in pencil, and printed tables of the weather."""

import charrec
from benches import sheets
from charrec.evaluation.tables import outcomes


def test_fort_william(report):
    found = [
        one
        for sheet in sheets.fort_william()
        for one in outcomes(charrec.read_tables(sheet.path), sheet.truth)
    ]
    sheets.report_cells(report, "fort-william", found, right=98, silent=0.5, flagged=6)

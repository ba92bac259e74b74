import re
from datetime import timedelta
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from numpy.testing import assert_array_equal
from scipy.io import savemat

import charrec
from charrec import CharrecError
from charrec.data import TableUse, load_dataset

CLEAN = "size,kind,price\n1.5,é,10.25\n1200.25,b,-3\n2,é,7.5\n4,b,8.125\n"
ROWS, PRICES = [[1.5, 0, 1], [1200.25, 1, 0], [2, 0, 1], [4, 1, 0]], [[10.25], [-3], [7.5], [8.125]]
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")


def load(text, **use):
    Path("t.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_dataset("t.csv", use=TableUse(**use))


def assert_is_clean(dataset):
    assert_array_equal(dataset.samples, ROWS)
    assert_array_equal(dataset.targets, PRICES)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", "   "),
        SEMICOLONS,
        SEMICOLONS.encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        "sep=;\n" + SEMICOLONS.replace("1200", "1.200"),
        "Prices\n\n" + CLEAN,
        "Prices, as of May\n" + CLEAN,
        "Prices,,\n,,\n" + CLEAN.replace("\n2", "\n\n,,\n2"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("1200.25", '"1,200.25"').replace("-", "\u2212"),
        CLEAN.split("\n", 1)[1],
        CLEAN + "Total,,22.875\n\nSource: the shop\n",
        "".join(f"{n - 1 if n else ''},{line}\n" for n, line in enumerate(CLEAN.splitlines())),
    ],
)
def test_a_table_as_people_save_it_is_the_clean_one(text):
    assert_is_clean(load(text))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (bytes(range(256)), "not text"),
        (CLEAN.replace("\n2,", "\ntwo,"), "row 4, column 'size': 'two' is not"),
        (CLEAN.replace("\n2,", "\ninf,"), "row 4, column 'size'"),
        (CLEAN.replace("\n2,", "\n2 kg,"), "row 4, column 'size': '2 kg'"),
        (CLEAN.replace("7.5", "7,5"), "row 4 has a cell in column 4"),
        ('a,b\n"1,200",1\n"3,400",2\n', "decimal mark or a thousands mark"),
        ("", "empty"),
        ("a,b\n", "no rows"),
        ("id,y\n" + "".join(f"row-{n},{n}\n" for n in range(50)), "`ignore`"),
        (("1," * 99 + "2\n") * 3, "transpose"),
    ],
)
def test_what_cannot_be_read_is_named(text, message):
    with pytest.raises(CharrecError, match=re.escape(message)):
        load(text)


def test_other_formats_give_the_same():
    frame = pl.read_csv(CLEAN.encode())
    frame.write_parquet("t.parquet")
    with xlsxwriter.Workbook("t.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([["Prices"], [], frame.columns, *frame.rows()]):
            sheet.write_row(number, 1, row)
    for source in ("t.parquet", "t.xlsx", frame, pd.DataFrame(frame.to_dict(as_series=False))):
        assert_is_clean(load_dataset(source))


def test_a_workbook_keeps_tiny_numbers_and_coded_labels():
    pl.DataFrame({"x": [1.23456789e-12, 2.0], "y": ["007", "08"]}).write_excel("t.xlsx")
    dataset = load_dataset("t.xlsx")
    assert (dataset.samples[0, 0], dataset.labels.tolist()) == (1.23456789e-12, ["007", "08"])


def test_mat_variables_in_columns():
    savemat("t.mat", {"x": np.transpose(ROWS), "t": np.transpose(PRICES), "y": np.zeros(4), "n": 3})
    assert_is_clean(load_dataset("t.mat", use=TableUse(("t",), ("x",))))
    with pytest.raises(CharrecError, match="`inputs` and `target` among its variables: x, t, y"):
        load_dataset("t.mat", use=TableUse(("t",)))


def test_libsvm_text():
    Path("sparse").write_text("+1 1:0.5 3:2\n-1 2:7\n")
    dataset = load_dataset("sparse")
    assert (dataset.samples.tolist(), dataset.labels.tolist()) == (
        [[0.5, 0, 2], [0, 7, 0]],
        ["1", "-1"],
    )


def test_the_kind_of_problem_is_told_and_can_be_overridden():
    text = "x,y\n" + "".join(f"{n},{n % 3}\n" for n in range(9)) + "9,\n"
    assert "classification of y from x; left out 1 row" in load(text).summary()
    assert load(text, problem="regression").is_regression
    assert load(text, categorical=("x",)).samples.shape == (9, 10)
    assert load("x,a,b\n5,0,1\n6,1,0\n", target=("a", "b")).labels.tolist() == ["b", "a"]
    with pytest.raises(CharrecError, match="did you mean 'price'"):
        load(CLEAN, target=("prise",))


def test_a_category_named_average_is_no_footer():
    assert len(load("grade,y\ngood,1\npoor,2\naverage,3\naverage,4\n")) == 4


def test_one_decimal_mark_holds_for_the_whole_table():
    assert load("x\ty\n950\t0,5\n1.200\t1,5\n2.500\t2,25\n").samples.tolist() == [
        [950],
        [1200],
        [2500],
    ]


def test_a_later_table_without_a_header_has_the_first_ones_order():
    schema = load("y,a,b\n0.5,1,2\n1.5,3,4\n", target=("y",)).schema
    Path("bare.csv").write_text("2.5,5,6\n3.5,7,8\n")
    assert load_dataset("bare.csv", schema=schema).samples.tolist() == [[5, 6], [7, 8]]


def test_a_frame_beside_its_targets_keeps_its_names():
    frame = pl.read_csv(CLEAN.encode())
    dataset = load_dataset((frame.drop("price"), frame["price"].to_numpy()))
    assert_is_clean(dataset)
    assert_is_clean(load_dataset((frame.select("kind", "size"), PRICES), schema=dataset.schema))


def rows_of(header, row, count=40):
    return header + "\n" + "".join(row(n) + "\n" for n in range(count))


def input_names(dataset):
    return [column.name for column in dataset.schema.inputs]


@pytest.mark.parametrize("ends", ["\n", '\n7,8,9,"big\n', '\n7,8,9,x\n1,1,1,12"\n'])
def test_an_open_quote_is_named_by_its_line(ends):
    with pytest.raises(charrec.DataError, match="line 3 opens a quote"):
        load('a,b,y,note\n1,2,3,ok\n4,5,6,"big' + ends + "7,8,9,ok\n", target=("y",))


def test_inches_and_quoted_line_breaks_are_text():
    dataset = load('size,y\n5" pipe,1.5\n"two\nlines, ""quoted""",2.5\n "a, b" ,3.5\n')
    assert dataset.schema.inputs[0].categories == ('5" pipe', "a, b", 'two\nlines, "quoted"')


def test_a_header_of_numbers():
    def row(n):
        return f"{n / 7},{n % 5},{n / 3}"

    assert load(rows_of("2021,2022,2023", row)).schema.targets == ("2023",)
    with pytest.raises(CharrecError, match="`header`"):
        load(rows_of("100,300,900", row))
    assert len(load(rows_of("100,300,900", row), header=True)) == 40
    assert len(load(rows_of("100,300,900", row), header=False)) == 41


@pytest.mark.parametrize("form", ["{} kg", "{}%", "${}", "{} €", "{} m/s", "{} °C"])
def test_a_column_with_one_unit_holds_numbers(form):
    dataset = load(rows_of("x,y", lambda n: f"{form.format(n / 4)},{form.format(n % 3 + 10)}"))
    assert (dataset.samples[5, 0], dataset.targets[5, 0]) == (1.25, 12)


def test_a_later_table_may_not_change_the_unit():
    schema = load(rows_of("x,y", lambda n: f"{n / 4} kg,{n / 3}")).schema
    Path("later.csv").write_text("x,y\n2 kg,1\n3,1\n")
    assert load_dataset("later.csv", schema=schema).samples.tolist() == [[2], [3]]
    Path("later.csv").write_text("x,y\n2 lb,1\n")
    with pytest.raises(CharrecError, match="'2 lb' is not"):
        load_dataset("later.csv", schema=schema)


@pytest.mark.parametrize(
    "stamp",
    [
        lambda n: n + 1,
        lambda n: n + n // 20,
        lambda n: n * 7 % 40,
        lambda n: f"{n % 28 + 1:02}062023",
        lambda n: f"{n % 28 + 1}{n % 12 + 1}2022",
        lambda n: f"2023{n % 12 + 1:02}15",
        lambda n: f"2003-{n % 12 + 1:02}-01",
        lambda n: f"{n % 28 + 1}/3/2021 14:05",
        lambda n: f"{n % 28 + 1} Mar 2021",
    ],
)
def test_dates_and_row_counters_are_left_out_with_a_note(stamp, caplog):
    with caplog.at_level("INFO", "charrec"):
        dataset = load(rows_of("when,x,y", lambda n: f"{stamp(n)},{n * n % 17},{n / 3}"))
    assert input_names(dataset) == ["x"]
    assert "Left out 'when'" in caplog.text


def test_a_date_or_a_counter_is_used_if_it_is_named_or_alone():
    text = rows_of("n,day,y", lambda n: f"{n},1970-02-{n % 28 + 1:02},{n / 3}")
    assert load(text, inputs=("n", "day")).samples[2].tolist() == [2, 33]
    assert input_names(load(text)) == ["n"]


@pytest.mark.parametrize("delimiter", [",", " "])
def test_numpys_header_is_a_header(delimiter):
    np.savetxt(
        "t.txt",
        np.eye(4, 3) + 0.5,
        delimiter=delimiter,
        header="made by me\n" + delimiter.join("aby"),
    )
    dataset = load_dataset("t.txt")
    assert (input_names(dataset), len(dataset)) == (["a", "b"], 4)


def test_libsvm_with_queries_and_rows_of_zeros():
    Path("t.svm").write_text("0\n" * 6 + "1 1:0.5 2:2\n")
    assert load_dataset("t.svm").samples.tolist() == [[0, 0]] * 6 + [[0.5, 2]]
    Path("t.svm").write_text("0 qid:3 1:4\n1 qid:3 2:2\n")
    assert load_dataset("t.svm").samples.tolist() == [[4, 0], [0, 2]]


def test_incomplete_rows_are_left_out_and_counted():
    dataset = load(CLEAN + ",b,1\n3,,1\nNA,b,2\n")
    assert_is_clean(dataset)
    assert "left out 3 rows with a missing input" in dataset.summary()


def test_true_is_one_category_in_any_spelling():
    def table(true, false):
        return rows_of("f,y", lambda n: ",".join([true if n % 2 else false] * 2))

    Path("a.csv").write_text(table("true", "false"))
    Path("b.csv").write_text(table("TRUE", "False"))
    assert charrec.evaluate(charrec.train(data="a.csv"), "b.csv").accuracy == 1


def test_a_name_is_not_parted_at_its_comma():
    Path("t.csv").write_text(
        rows_of('"Rate, t/h",x,"Size, mm"', lambda n: f"{n / 3},{n % 7},{n % 5}")
    )
    schema = charrec.train(data="t.csv", target="Rate, t/h", inputs="x,Size, mm", epochs=1).schema
    assert (schema.targets, [one.name for one in schema.inputs]) == (
        ("Rate, t/h",),
        ["x", "Size, mm"],
    )


@pytest.mark.parametrize("name", ["t.xlsx", "really-xlsx.xls"])
def test_an_untidy_workbook(name):
    with xlsxwriter.Workbook(name) as book:
        notes, data, lookup = map(book.add_worksheet, ["Notes", "Data", "Lookup"])
        notes.write_column(0, 0, ["x", 1.5, 2.5])
        notes.write_column(0, 1, ["y", 3.5, 4.5])
        notes.write_number(4, 0, 1.25, book.add_format({"num_format": "[h]:mm"}))
        for number, row in enumerate([["a", "a", "y"], *([n / 2, n % 3, n / 4] for n in range(9))]):
            data.write_row(number, 0, row)
        data.write_formula(3, 5, "=1/0", value="#DIV/0!")
        data.write(4, 6, "a remark in the margin")
        for number in range(99):
            lookup.write_row(number, 0, [number, 2 * number])
        lookup.hide()
    dataset = load_dataset(name)
    assert (input_names(dataset), len(dataset)) == (["a", "a_2"], 9)
    assert input_names(load_dataset(name, use=TableUse(sheet="notes"))) == ["x"]
    assert input_names(load_dataset(name, use=TableUse(("y",), ("x",)))) == ["x"]
    with pytest.raises(charrec.OptionError, match="did you mean 'Data'"):
        load_dataset(name, use=TableUse(sheet="Date"))


def test_parquet_with_pandas_index_and_a_duration():
    frame = pl.DataFrame(
        {"t": [timedelta(minutes=1), timedelta(hours=1)], "y": [0.5, 1.5], "id": [7, 9]}
    )
    frame.write_parquet("t.parquet", metadata={"pandas": '{"index_columns": ["id"]}'})
    dataset = load_dataset("t.parquet")
    assert (dataset.samples.tolist(), dataset.schema.targets) == ([[60], [3600]], ("y",))


def test_the_named_variables_of_a_workspace_set_the_sample_axis():
    x, t = np.transpose(ROWS), np.transpose(PRICES)
    others = {name: np.ones((9, 3)) for name in "ABC"}
    savemat("t.mat", {"x": x, "t": t, "T": np.ones((5, 4)), **others})
    assert_is_clean(load_dataset("t.mat", use=TableUse(("t",), ("x",))))


def test_a_v73_file():
    with h5py.File("t.mat", "w", userblock_size=512) as file:
        for name, values in {"x": ROWS, "t": PRICES}.items():
            file[name] = np.transpose(values).astype(float)
            file[name].attrs["MATLAB_class"] = np.bytes_("double")
    with Path("t.mat").open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file")
    assert_is_clean(load_dataset("t.mat", use=TableUse(("t",))))


@pytest.mark.parametrize(
    ("text", "answered", "named"),
    [
        ("a,b\n1,1\n,\n3,3\n", [0, 2], "row 3 is empty"),
        ("1,\n2,2\n3,3\n", [1, 2], "row 1, column 'column_2': the value is missing"),
        ("a,b\n1,1\n2,x\n\n3,3\n", [0, 2], "row 3, column 'b': 'x' is not"),
    ],
)
def test_every_answer_keeps_the_number_of_its_row(run, text, answered, named):
    charrec.train(data=pl.DataFrame({"a": [1.0, 2.5], "b": [2.0, 0.5], "y": [0.5, 1.5]})).save("m")
    Path("p.csv").write_text(text)
    result = run("predict", "p.csv", "--model", "m", "--csv", "-")
    assert [line.split(",")[0] for line in result.out.split()[1:]] == [
        f"p.csv[{n}]" for n in answered
    ]
    assert (result.code, named in result.err) == (1, True)

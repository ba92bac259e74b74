"""`read_document`, and that it, the command and the browser give the same bytes."""

import gc
import io
import subprocess
import sys
import weakref
from pathlib import Path

import numpy as np
import pytest

import charrec
from charrec import DataError
from charrec.reading import open_reader
from charrec.reading.job import Job
from charrec.reading.page_reader import PageReader
from tests.browser import ask, serving, settled
from tests.drawings import table_picture, typeset
from tests.forms import filled, save_form

KINDS = ("txt", "csv", "xlsx", "json")


@pytest.mark.parametrize("kind", ["lines", "table", "form"])
def test_python_the_command_and_the_browser_give_the_same_bytes(kind, run):
    picture = {
        "lines": typeset("Room 42|=7.5 €"),
        "table": table_picture([["Day", "Level"], ["12", ""], ["13", "0.25"]]),
        "form": filled(amount="128.40"),
    }[kind]
    picture.save("a.pdf", resolution=100)
    typeset(" ").save("blank.png")
    names, flags, options = ["a.pdf", "blank.png"], [], {}
    if kind == "table":
        flags, options = ["--table"], {"table": True}
    if kind == "form":
        Path("work/forms/claim").mkdir(parents=True)
        form = Path(save_form()).rename("work/forms/claim/form.toml")
        filled().save(form.with_name("blank.png"))
        flags, options = ["--form", form], {"form": form}

    document = charrec.read_document(names, **options)
    printed = run("read", *names, *flags, "--json", "--csv", "out.csv", "--xlsx", "out.xlsx").out
    Path("out.json").write_bytes(printed.encode())
    Path("out.txt").write_bytes(run("read", *names, *flags).out.encode())
    with serving() as server:
        for name in names:
            query = f"name={name}&kind={kind}&form=claim"
            ask(server.address, f"api/files?{query}", "POST", Path(name).read_bytes())
        assert settled(server.address)["notices"] == []
        for suffix in KINDS:
            document.save(f"saved.{suffix}")
            exported = ask(server.address, f"api/export.{suffix}").content
            assert exported == Path(f"saved.{suffix}").read_bytes()
            assert exported == Path(f"out.{suffix}").read_bytes()


def test_sources_of_every_kind_are_read_and_a_bad_one_is_named(caplog):
    Path("scans").mkdir()
    typeset("12").save("scans/a.tif", save_all=True, append_images=[typeset("34")])
    Path("scans/b.png").write_text("no pixels")
    typeset("56").save(content := io.BytesIO(), "PNG")
    sources, steps = ["scans", content.getvalue(), np.asarray(typeset("78"))], []
    document = charrec.read_document(
        sources, annotate="drawn", threads=1, progress=lambda *step: steps.append(step)
    )
    assert [(Path(page.file).name, page.number, page.text) for page in document.pages] == [
        ("a.tif", 0, "12"),
        ("a.tif", 1, "34"),
        ("image 3", 0, "56"),
        ("image 4", 0, "78"),
    ]
    [fault] = document.faults
    assert "b.png: not an image" in fault
    assert fault in caplog.text
    assert steps == [(done, 5) for done in range(1, 6)]
    assert len(list(Path("drawn").iterdir())) == 4


@pytest.mark.parametrize(("sources", "message"), [(b"junk", "not an image"), ([], "no images")])
def test_it_raises_if_nothing_is_read(sources, message):
    with pytest.raises(DataError, match=message):
        charrec.read_document(sources)


def test_a_job_keeps_no_page():
    job = Job([np.zeros((8, 8))] * 60, PageReader(open_reader()))
    seen = []
    with charrec.limit_threads(1):
        for page in job.pages(None, pytest.fail):
            seen.append(weakref.ref(page))
            if len(seen) == 50:
                gc.collect()
                assert sum(one() is not None for one in seen) <= 2
    assert len(seen) == 60


def test_a_plain_read_loads_no_slow_library():
    typeset("305").save("a.png")
    arguments = ["-X", "importtime", "-m", "charrec", "read", "a.png", "--csv", "a.csv", "--json"]
    ended = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in ended.stderr.splitlines()}
    assert "charrec.document" in loaded
    assert not loaded & {"cv2", "polars", "xlsxwriter", "matplotlib", "scipy"}

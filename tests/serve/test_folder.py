"""The work folder: what it must never overwrite, repeat or lose."""

import itertools
import json
import os
import shutil
from pathlib import Path

import fastexcel
import pytest

import charrec
from charrec import FileError, files
from charrec.document.page import Page
from charrec.reading import Box, Reading, Word
from charrec.serve import Server
from charrec.serve.folder import VERSION
from charrec.serve.saved import Origin, SavedPage
from charrec.serve.workspace import Workspace
from tests.browser import ask, correct, fetch, remove, serving, settled
from tests.drawings import typeset

RELEASED = Path(__file__).with_name("released")


def batch(*paths, folder="work"):
    """The titles of the pages, their text, and the notices, of one run of the server."""
    with serving(*paths, folder=folder) as server:
        state = settled(server.address)
        lines = ask(server.address, "api/export.txt").content.decode().splitlines()
    texts = [line for line in lines if not line.startswith("==>")]
    return [page["title"] for page in state["pages"]], texts, state["notices"]


def drop(server, path, name=None):
    ask(server.address, f"api/files?name={name or path}", "POST", Path(path).read_bytes())
    return settled(server.address)


def save(path, *texts):
    first, *others = map(typeset, texts)
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    first.save(path, **({"save_all": True, "append_images": others} if others else {}))
    return path


def contents(folder="."):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.mark.parametrize("is_in_use", [False, True])
def test_the_users_files_are_never_touched(is_in_use):
    if is_in_use:
        batch(folder=".")
    for name in ("a.png", "pages/1.jpg", "corrections/2-0.png", "drawings/2.png"):
        save(name, "305")
    for name in ("corrections/2-0.gt.txt", "drawings/1.txt"):
        Path(name).write_text("mine")
    before = contents()
    with serving("a.png", folder=".") as server:
        (page,) = settled(server.address)["pages"]
        correct(server.address, page["number"], 0, "306")
        assert (
            ask(server.address, "api/drawings?label=3", "POST", before[Path("a.png")]).status == 200
        )
        assert before.items() <= contents().items()
        remove(server.address, page["number"])
    assert batch("a.png", folder=".")[0] == []
    assert before.items() <= contents().items()


@pytest.mark.parametrize("folder", ["charrec-work", ".", "deep/down"])
def test_a_work_folder_is_not_read_as_scans(folder, caplog):
    save("a.png", "305")
    with serving(".", folder=folder) as server:
        settled(server.address)
        correct(server.address, 1, 0, "306")
        ask(server.address, "api/drawings?label=3", "POST", Path("a.png").read_bytes())
        form = {
            "name": "claim",
            "references": [1],
            "fields": [{"name": "n", "box": [9, 9, 90, 70]}],
        }
        assert ask(server.address, "api/forms", "POST", form).status == 200
    assert batch(".", folder=folder) == (["a.png"], ["306"], [])
    assert batch(Path.cwd(), folder="another")[1] == ["305"]
    assert "skipped" not in caplog.text
    save(f"{folder}/pages/9.jpg", "48")
    assert batch(".", folder=folder)[1] == ["306", "48"]


@pytest.mark.parametrize(
    "make", [os.symlink, os.link, os.rename, shutil.copy], ids=lambda make: make.__name__
)
def test_a_file_is_one_page_under_any_path(make):
    with serving(save("a.png", "305")) as server:
        settled(server.address)
        correct(server.address, 1, 0, "306")
        assert drop(server, "a.png", "c.png")["notices"] == ["c.png: it is here already, as a.png"]
    assert batch(Path("a.png").resolve(), "work/../a.png")[1:] == (["306"], [])
    make("a.png", "b.png")
    _, texts, notices = batch("b.png")
    assert (texts, len(notices)) == (["306"], int(make in (os.link, shutil.copy)))


def test_a_changed_file_takes_its_own_place_and_no_work_is_lost():
    with serving(save("a.tif", "10", "20", "30"), save("b.png", "99")) as server:
        settled(server.address)
        correct(server.address, 1, 0, "11")
        correct(server.address, 2, 0, "21")
        remove(server.address, 3)
    original = Path("a.tif").read_bytes()
    _, texts, (notice,) = batch(save("a.tif", "75", "10", "25", "30"))
    assert texts == ["75", "11", "25", "99"]
    assert "corrections on 1 earlier page are kept" in notice
    assert batch("a.tif")[1:] == (texts, [])
    Path("a.tif").write_text("no pixels")
    assert batch("a.tif")[1] == texts
    Path("a.tif").write_bytes(original)
    assert batch("a.tif")[1] == ["11", "21", "99"]


def test_after_any_shuffle_of_contents_each_is_there_once_with_its_correction(random):
    names, texts = ["a.png", "b.png", "c.png"], ["12", "34", "56", "78"]
    with serving(*(save(f"{text}.png", text) for text in texts)) as server:
        for page, text in zip(settled(server.address)["pages"], texts, strict=True):
            correct(server.address, page["number"], 0, f"{text}!")
    for text in texts:
        Path(f"{text}.png").unlink()
    for text in texts:
        batch(save("a.png", text))
    for _ in range(10):
        chosen = random.choice(texts, len(names)).tolist()
        found = batch(*map(save, names, chosen))[1]
        assert sorted(found) == sorted({f"{text}!" for text in chosen})


def test_dropped_files_of_one_name_are_both_kept_and_that_is_said():
    with serving() as server:
        for text in ("12", "34"):
            state = drop(server, save("scan.png", text))
    assert len(state["pages"]) == 2
    assert "another file of this name" in state["notices"][0]


def test_a_removed_page_stays_out_until_its_file_is_dropped():
    with serving(save("a.tif", "10", "20"), save("b.png", "30")) as server:
        settled(server.address)
        remove(server.address, 1)
        remove(server.address, 3)
    Path("b.png").rename("c.png")
    assert batch("a.tif", "c.png")[1:] == (["20"], [])
    with serving() as server:
        assert [page["number"] for page in drop(server, "a.tif")["pages"]] == [4, 2]
    assert batch("a.tif", "c.png")[1] == ["10", "20"]


class Killed(BaseException):
    pass


def test_a_kill_at_any_step_leaves_no_old_text_and_no_broken_page(monkeypatch):
    jpeg = Path(save("a.jpg", "305")).read_bytes()

    def work(workspace):
        for number in (1, 2):
            page = Page("a.jpg", 0, Reading((Word("305", 1, False, Box(30, 30, 90, 70)),)))
            origin = Origin("a.jpg", 0, 1, str(number), number)
            workspace.add(SavedPage(origin, page, (125, 96)), jpeg)
        for number, text in ((1, "6"), (1, "7"), (1, None), (2, "8")):
            with workspace.editing(number) as saved:
                saved.page = saved.page.corrected(0, text)
            workspace.keep_corrections(number)
        workspace.remove(2, 1)

    def samples(folder):
        return {path.name[0]: path.read_text().strip() for path in folder.glob("*/*.gt.txt")}

    def checked_texts(folder):
        paths = folder.glob("pages/*.json")
        words = {path.stem: SavedPage.decode(path.read_bytes()).page.words[0] for path in paths}
        return {number: word.text for number, word in words.items() if word.checked}

    def mortal(operation, steps, last):
        def step(*arguments, **options):
            if next(steps) >= last:
                raise Killed
            return operation(*arguments, **options)

        return step

    monkeypatch.setattr(files.os, "fsync", lambda _: None)
    for last in itertools.count():
        workspace, steps = Workspace(folder := Path(f"work-{last}")), itertools.count()
        with monkeypatch.context() as patch:
            for name in ("replace", "unlink"):
                patch.setattr(Path, name, mortal(getattr(Path, name), steps, last))
            try:
                work(workspace)
                break
            except Killed:
                assert samples(folder).items() <= checked_texts(folder).items()
            finally:
                workspace.close()
        (reopened := Workspace(folder)).close()
        assert samples(folder) == checked_texts(folder)
        pictures = sorted(int(path.stem) for path in folder.glob("pages/*.jpg"))
        assert pictures == list(reopened.entries())
    assert last > 20


@pytest.fixture
def version_1():
    """charrec 0.2 made this folder from generated pictures, and gave export.txt for it."""
    shutil.copytree(RELEASED / "version-1", ".", dirs_exist_ok=True)


def test_a_folder_of_version_1_opens_whole(version_1):
    before = contents("work")
    for _ in range(2):
        with serving("scans", Path("scans").resolve()) as server:
            state = settled(server.address)
            assert (
                ask(server.address, "api/export.txt").content.replace(
                    f"{Path.cwd()}{os.sep}".encode(), b""
                )
                == Path("export.txt").read_bytes()
            )
            book = fastexcel.read_excel(ask(server.address, "api/export.xlsx").content)
            for path in Path("work/pages").glob("*.json"):
                old, new = json.loads(before[path]), fetch(server.address, f"pages/{path.stem}")
                assert all(old[key] == new[key] for key in ("kind", "size", "notes"))
                elements = server.workspace.saved(int(path.stem)).page.elements
                for item, shown, element in zip(old["items"], new["items"], elements, strict=True):
                    assert not shown.pop("choices")
                    assert shown.items() <= item.items()
                    assert (element.as_read or element).text == item["read"]
                    assert bool(getattr(element, "added", 0)) == item["is_added"]
    assert [page["number"] for page in state["pages"]] == [1, 2, 3, 4, 6]
    assert (state["forms"], state["drawings"]) == (["claim"], {"7": 1, "L": 1})
    assert (state["notices"], len(book.sheet_names)) == ([], 3)
    others = {path: content for path, content in before.items() if path.suffix != ".json"}
    assert others.items() <= contents("work").items()
    assert json.loads(Path("work/charrec-work.json").read_bytes()) == {"version": VERSION}
    assert list(charrec.read_form("work/pages/6.jpg", "work/forms/claim/form.toml")) == [
        "amount",
        "room",
    ]


def test_work_goes_on_in_a_folder_of_version_1(version_1):
    Path("work/corrections/1-1.gt.txt").write_text("old\n")
    with serving() as server:
        assert Path("work/corrections/1-1.gt.txt").read_text() == "43\n"
        correct(server.address, 4, 3, "2.5")
        remove(server.address, 2)
        assert ask(server.address, "api/drawings/train", "POST").status == 200
    # As if the upgrade had been killed before its last step.
    Path("work/charrec-work.json").unlink()
    titles, texts, _ = batch(".")
    assert titles == ["scans/note.png", "scans/two.tif, page 2", "levels.png", "claim.png"]
    assert "12\t2.5" in texts


def test_a_folder_of_a_newer_version_is_left_alone():
    batch(save("a.png", "305"))
    Path("work/charrec-work.json").write_text(json.dumps({"version": VERSION + 1}))
    before = contents()
    with pytest.raises(FileError, match="newer charrec"):
        Server(Path("work"))
    assert contents() == before


def test_a_word_between_two_lines_of_version_1_gets_its_own_line(version_1):
    old = json.loads(Path("work/pages/1.json").read_bytes())
    old["items"][-1]["row"] = 0.5
    Path("work/pages/1.json").write_text(json.dumps(old))
    (workspace := Workspace(Path("work"))).close()
    page = workspace.saved(1).page
    assert (page.text, page.elements[4].text) == ("Room 43\nN°\nTotal 75", "N°")


def test_the_read_command_passes_over_a_work_folder(version_1, run):
    shutil.rmtree("scans")
    assert "no images" in run("read", "work").err
    Path("export.txt").unlink()
    save("a.png", "305")
    for _ in ("of version 1", "upgraded"):
        result = run("read", ".")
        assert (result.out, "skipped" in result.err) == ("305\n", False)
        Workspace(Path("work")).close()

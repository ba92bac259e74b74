import json
import mimetypes
from pathlib import Path
from urllib.parse import urlsplit

import pytest

import charrec
from charrec import FileError
from charrec.model import bundled_reader
from charrec.serve import Server
from tests.browser import ask, serving, settled
from tests.drawings import typeset


@pytest.fixture
def address():
    with serving() as server:
        yield server.address


def test_only_its_own_user_and_page_get_in(address):
    assert urlsplit(address).hostname == "127.0.0.1"
    assert "default-src 'none'" in ask(address).headers["Content-Security-Policy"]
    assert ask(address, "api/state", Origin=f"http://{urlsplit(address).netloc}").status == 200
    refused = [
        ask(address, "/"),
        ask(address, "/guess/api/state"),
        ask(address, "api/state", Host="example.invalid"),
        ask(address, "api/teach", "POST", Origin="http://example.invalid"),
    ]
    assert [one.status for one in refused] == [403] * 4


def test_it_serves_and_writes_nothing_else(address):
    assert ask(address, "../api.py").status == ask(address, "%2e%2e/api.py").status == 404
    assert ask(address, "api/pages/1/picture").status == 409
    assert b"no model" in ask(address, "api/files?model=../m.charrec", "POST", b"x").content
    form = {"name": "../outside", "references": [1], "fields": []}
    assert b"regex" in ask(address, "api/forms", "POST", json.dumps(form)).content


def test_the_pad_offers_only_models_that_take_drawings(address):
    charrec.load().save("models/shapes.charrec")
    bundled_reader().save("models/office.charrec")
    state = json.loads(ask(address, "api/state").content)
    assert (len(state["models"]), [Path(name).stem for name in state["pad_models"]]) == (
        2,
        ["shapes"],
    )


def test_an_upload_past_the_limit_is_refused_before_it_is_sent(address):
    assert ask(address, "api/files", "POST", Content_Length=str(10**12)).status == 413


def test_two_servers_never_share_a_folder(address):
    with pytest.raises(FileError, match="another charrec serve"):
        Server(Path("work"))


def test_the_types_of_its_files_do_not_come_from_the_system(address, monkeypatch):
    types = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
    mimetypes.init()
    for suffix in types:
        monkeypatch.setitem(mimetypes.types_map, suffix, "text/plain")
    assert mimetypes.guess_type("main.js")[0] == "text/plain"
    for path in Path(charrec.serve.__file__).with_name("static").iterdir():
        assert ask(address, path.name).headers.get_content_type() == types[path.suffix]


@pytest.mark.parametrize("kind", ["lines", "table"])
def test_a_page_with_nothing_on_it_is_in_the_export(address, kind):
    for name, text in (("blank.png", " "), ("a.png", "305")):
        typeset(text).save(name)
        ask(address, f"api/files?name={name}&kind={kind}", "POST", Path(name).read_bytes())
    settled(address)
    assert b"blank.png" in ask(address, "api/export.csv").content


def test_a_correction_never_lands_on_another_word():
    typeset("305").save("a.png")
    with serving("a.png") as server:
        settled(server.address)
        was = {"text": "305", "checked": False}
        stale = {"page": 1, "index": 0, "box": [1, 2, 3, 4], "text": "9", "checked": True}
        assert (
            b"read again" in ask(server.address, "api/items", "PUT", [stale | {"was": was}]).content
        )
        assert server.workspace.saved(1).page.elements[0].text == "305"

"""Ctrl-C and a kill, sent to the command itself."""

import io
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from charrec.errors import TrainingError
from charrec.serve.teacher import Teacher
from tests.browser import ask, correct, serving, serving_command, settled
from tests.drawings import typeset

# Enough to be still under way when the signal comes.
LONG_FILE_PAGES = 400


def interrupted(process):
    """What it wrote to stderr."""
    process.send_signal(signal.SIGINT)
    assert process.wait(10) == 0
    notes = process.stderr.read()
    assert "Traceback" not in notes
    return notes


def test_the_command_prints_its_address_and_stops_on_ctrl_c():
    with serving_command("--port", "0") as (process, address):
        assert ask(address).status == 200
        assert len(interrupted(process).splitlines()) == 1


@pytest.mark.parametrize("is_killed", [False, True])
def test_dropped_files_that_wait_are_read_at_the_next_start(is_killed):
    page = typeset("305")
    page.save("long.tif", save_all=True, append_images=[page] * LONG_FILE_PAGES)
    with serving_command("long.tif", "--folder", "work") as (process, address):
        for text in ("12 kg", "34 kg"):
            typeset(text).save(content := io.BytesIO(), "PNG")
            ask(
                address, f"api/files?name={text[:2]}.png&pattern=number", "POST", content.getvalue()
            )
        if not is_killed:
            notes = interrupted(process)
            assert "kept for the next start: 12.png, 34.png" in notes
            assert "run the same command to go on: long.tif" in notes
    with serving() as server:
        assert not settled(server.address)["notices"]
        text = ask(server.address, "api/export.txt").content.decode()
    assert text.endswith("==> 12.png <==\n12\n==> 34.png <==\n34\n")
    assert not list(Path("work/.uploads").iterdir())


def test_ctrl_c_stops_teaching():
    typeset("305").save("a.png")
    with serving_command("a.png") as (process, address), ThreadPoolExecutor(1) as tab:
        settled(address)
        correct(address, 1, 0, "305")
        answer = tab.submit(ask, address, "api/teach", "POST")
        assert any("from 1 checked value" in line for line in process.stderr)
        assert "Teaching was stopped" in interrupted(process)
        assert b"no model was made" in answer.result().content
    assert not list(Path().rglob("*.charrec"))


def test_training_ends_at_its_next_report_after_a_stop():
    teacher, has_ended = Teacher(), threading.Event()

    def train(watch):
        teacher.stop()
        with pytest.raises(TrainingError):
            watch("an epoch")
        has_ended.set()

    with pytest.raises(TrainingError, match="stopped"):
        teacher.run(train)
    assert has_ended.wait(10)

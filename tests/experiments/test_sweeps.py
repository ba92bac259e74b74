import os
import signal
import socket
from pathlib import Path

import polars as pl
import pytest
from distributed import Client, LocalCluster
from polars.testing import assert_frame_equal

import charrec
from charrec import CharrecError
from charrec.experiments.sweeps import Sweep, grid, ranking, workers
from tests.model.kinds import TABLE

LETTERS = {"task": "letters", "solver": "traingdx", "epochs": 40, "hidden": "2,14", "repeats": 2}


def without_times(frame):
    return frame.drop("seconds")


@pytest.fixture
def performed(monkeypatch):
    """The runs made from here on, with threads=1."""
    runs, perform = [], workers.perform
    monkeypatch.setattr(
        workers, "perform", lambda run, source: runs.append(run) or perform(run, source)
    )
    return runs


def test_recipes_are_ranked_and_the_best_is_saved():
    frame = charrec.sweep(**LETTERS, test_noise="0.1,0.3", out="out")
    assert len(frame) == 8
    assert ranking(frame).select("rank", "hidden").rows() == [(1, 14), (1, 14), (2, 2), (2, 2)]
    assert charrec.load("out/best.charrec").network.sizes == (35, 14, 26)
    assert len(pl.read_csv("out/runs.csv")) == 8
    assert_frame_equal(
        *map(without_times, (frame, charrec.sweep(**LETTERS, test_noise=[0.1, 0.3], threads=1)))
    )


def test_the_lowest_error_wins_a_regression():
    frame = charrec.sweep(data=TABLE, target="z", epochs=[0, 20], hidden=3, threads=1)
    assert frame.filter(rank=1)["epochs"][0] == 20


def test_the_test_part_is_scored_but_never_chosen_by(digit_folder):
    options = {
        "data": digit_folder,
        "hidden": [1, 20],
        "distorted": 5,
        "epochs": 30,
        "repeats": 1,
        "threads": 1,
    }
    whole, alone = (
        charrec.sweep(**options),
        charrec.sweep(**options | {"data": digit_folder / "train"}),
    )
    assert_frame_equal(whole.select("rank", "validation"), alone.select("rank", "validation"))
    assert (whole["test"].null_count(), alone["test"].null_count()) == (0, 2)


def test_the_parts_of_a_run_do_not_overlap(digit_folder):
    parts = Sweep({"data": digit_folder / "train"}, 1, None, 1).source.parts(3, 0)
    names = [name for part in (parts.fitting, parts.validation, parts.test) for name in part.names]
    assert len(set(names)) == len(names) == 15


def test_a_sweep_resumes_and_never_mixes_in_other_runs(performed):
    first = charrec.sweep(**LETTERS, out="out", threads=1)
    journal = Path("out/runs.jsonl")
    journal.write_text(journal.read_text()[:-20])
    assert_frame_equal(
        without_times(charrec.sweep(**LETTERS, out="out", threads=1)), without_times(first)
    )
    assert len(performed) == 5
    other = charrec.sweep(**LETTERS | {"epochs": 5}, out="out", threads=1)
    assert (len(performed), other["epochs_run"].max() < 40) == (9, True)


def test_other_data_is_not_resumed(performed):
    for data in (TABLE, TABLE.with_columns(TABLE["a"] + 1)):
        charrec.sweep(data=data, hidden=2, repeats=1, out="out", threads=1)
    assert len(performed) == 2


def test_a_failed_run_is_recorded_and_the_rest_go_on():
    frame = charrec.sweep(data=TABLE, transfers=["hardlim", "tansig"], repeats=1, threads=1)
    assert frame["rank"].to_list() == [2, 1]
    assert "no slope" in frame["error"][0]


def test_options_go_only_where_they_apply():
    options = {"classifier": "bp,svm", "hidden": "2:4:2", "kernel": "linear,rbf", "gamma": [1, 2]}
    assert len(Sweep({"data": TABLE, **options}, 1, None, None).recipes) == 2 + 1 + 2
    assert grid.alternatives("hidden", "20+10,5") == [(20, 10), (5,)]
    sizes = [
        recipe["hidden"][0]
        for recipe in Sweep({"task": "letters", "hidden": "auto"}, 1, None, None).recipes
    ]
    assert sizes == [5, *range(8, 19), 30]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"hidden": "17:8"}, "runs upwards"),
        ({"hidden": []}, "no values"),
        ({"kernel": "rbf,linear"}, "only to `classifier='svm'`"),
        ({"code": "one-hot,8421"}, "spells the digits"),
        ({"repeats": 0}, "`repeats`"),
        ({"hidden": "1:9000", "repeats": 99}, "over the limit"),
    ],
)
def test_mistakes_are_found_before_any_work(options, message, performed):
    with pytest.raises(CharrecError, match=message):
        charrec.sweep(task="letters", threads=1, **options)
    assert not performed


def test_an_unreachable_scheduler_is_named(monkeypatch):
    monkeypatch.setattr(workers, "_CONNECT_SECONDS", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(CharrecError, match="cannot be reached"):
            charrec.sweep(**LETTERS, scheduler=f"tcp://127.0.0.1:{silent.getsockname()[1]}")


def test_a_cluster_that_loses_a_worker_gives_the_local_rows():
    sweep = Sweep({"task": "letters", "solver": "traingdx", "hidden": "8:11"}, 3, None, None)
    settings = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **settings) as cluster, Client(cluster) as client:
        victim, _ = client.run(os.getpid).values()

        def kill_part_way(done):
            if done == 3:
                os.kill(victim, signal.SIGKILL)

        remote = sweep.run(None, cluster.scheduler_address, progress=kill_part_way)
        assert victim not in client.run(os.getpid).values()
    assert_frame_equal(without_times(remote), without_times(sweep.run(None)))

"""Each benchmark reports figures beside their targets. None fails for being slow."""

import compileall
import operator
import os
import timeit
from pathlib import Path

import pytest

import charrec
from charrec import limit_threads

# onnxruntime reports its use to its maker unless this is set before it loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
# Peers get all their threads, unless a benchmark says otherwise.
os.environ.pop("OPENBLAS_NUM_THREADS", None)
# An editable install has no bytecode, which every other has, and commands would start more slowly.
compileall.compile_dir(Path(charrec.__file__).parent, quiet=1)
_FIGURES = []


@pytest.fixture
def report():
    def add(what, value, unit="", at_least=None, at_most=None, beside=""):
        target, holds, words = at_least, operator.ge, "at least"
        if at_most is not None:
            target, holds, words = at_most, operator.le, "at most"
        verdict = ""
        if target is not None:
            verdict = f"{words} {target:g}{unit}: {'met' if holds(value, target) else 'MISSED'}"
        _FIGURES.append(f"{what:<58} {f'{value:.4g}{unit}':>10}  {verdict:<26} {beside}")

    return add


@pytest.fixture
def race(benchmark):
    """The best times of charrec and of a peer, each on one thread."""
    from threadpoolctl import threadpool_limits

    def run(ours, peer, rounds=20, peer_rounds=3):
        with limit_threads(1), threadpool_limits(1):
            peer_time = min(timeit.repeat(peer, number=1, repeat=peer_rounds))
            benchmark.pedantic(ours, rounds=rounds, warmup_rounds=1)
        return benchmark.stats["min"], peer_time

    return run


def pytest_terminal_summary(terminalreporter):
    terminalreporter.section("figures")
    for line in _FIGURES:
        terminalreporter.line(line.rstrip())

import os
import subprocess
import sys
from functools import partial

import cv2
import pytest

from charrec import _core
from charrec.threads import limit_threads, own_threads

LOADS_IT_LATE = """
import sys
from charrec import limit_threads

with limit_threads(1):
    assert "cv2" not in sys.modules
    import cv2
    print(cv2.getNumThreads())
print(cv2.getNumThreads())
"""


@pytest.fixture
def five_opencv_threads():
    before = cv2.getNumThreads()
    cv2.setNumThreads(5)
    yield
    cv2.setNumThreads(before)


@pytest.mark.usefixtures("five_opencv_threads")
@pytest.mark.parametrize("limit", [limit_threads, own_threads])
def test_opencv_keeps_to_the_lowest_limit_in_whatever_order_they_end(limit, request):
    # Blocks end out of order only in different threads. In one, they leave it the wrong workers.
    request.addfinalizer(partial(_core.set_thread_pool, _core.thread_pool()))
    environment, first, second = dict(os.environ), limit(1), limit(3)
    seen = []
    for step in (first.__enter__, second.__enter__):
        step()
        seen.append(cv2.getNumThreads())
    for block in (first, second):
        block.__exit__(None, None, None)
        seen.append(cv2.getNumThreads())
    assert seen == [1, 1, 3, 5]
    assert dict(os.environ) == environment


@pytest.mark.skipif(sys.platform != "linux", reason="only OpenCV's own pool reads its variable")
def test_a_limit_does_not_load_opencv_but_holds_it_once_it_loads(monkeypatch):
    monkeypatch.setenv("OPENCV_FOR_THREADS_NUM", "5")
    assert subprocess.check_output([sys.executable, "-c", LOADS_IT_LATE]).split() == [b"1", b"5"]

import json
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from multiprocessing import get_context

import distributed
import pytest

import samelight as sl
from benchmarks.scenes import sample, spoiled_views
from samelight.cli import cluster as cluster_module
from samelight.linking.pair_matcher import PairMatcher
from tests.helpers import contents, run, write_image


def written(folder):
    return {name: data for name, data in contents(folder).items() if not name.startswith(".")}


@pytest.fixture
def album(tmp_path):
    """A folder of photos, and what fixing it locally writes."""
    for index, image in enumerate(spoiled_views(sample("china"), 14)[1]):
        write_image(tmp_path / f"in/{index}.jpg", image)
    sl.Album(tmp_path / "in", cache=False).solve().save(tmp_path / "local")
    return tmp_path / "in", written(tmp_path / "local")


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    """The address of a scheduler on loopback, and its two worker processes."""
    file = tmp_path / "scheduler.json"
    with ExitStack() as stack, monkeypatch.context() as patch:
        patch.setenv("SAMELIGHT_CACHE", str(tmp_path / "workers-cache"))

        def start(*arguments):
            common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            command = [sys.executable, "-m", "dask", *arguments, *common, "--scheduler-file", file]
            process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", "0")
        workers = [start("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
        patch.undo()
        for _ in range(600):
            if file.exists() and file.read_text().endswith("}"):
                break
            time.sleep(0.1)
        yield json.loads(file.read_text())["address"], workers


def test_any_executor_gives_the_local_result(album, tmp_path):
    with ProcessPoolExecutor(2, get_context("spawn")) as executor:
        sl.Album(album[0], executor=executor).solve().save(tmp_path / "out")
    assert written(tmp_path / "out") == album[1]


def test_a_dask_cluster_gives_the_local_result_even_when_a_worker_dies(album, cluster, tmp_path):
    address, workers = cluster

    def kill_a_worker(stage, done, total):
        if stage == "Matching" and done >= 10:
            workers[0].kill()

    with distributed.Client(address) as client:
        client.wait_for_workers(2, timeout=60)
        executor = client.get_executor(pure=False)
        sl.Album(album[0], executor=executor, progress=kill_a_worker, cache=False).solve().save(
            tmp_path / "a"
        )
    assert workers[0].wait() != 0
    assert run("fix", album[0], "-o", tmp_path / "b", "--scheduler", address).status == 0
    assert written(tmp_path / "a") == written(tmp_path / "b") == album[1]
    assert not (tmp_path / "workers-cache").exists()


def test_a_cluster_that_all_workers_leave_ends_with_a_message(
    photos, cluster, tmp_path, monkeypatch
):
    address, workers = cluster
    match = PairMatcher.match

    def deserted(*arguments):
        for worker in workers:
            worker.kill()
        monkeypatch.setattr(cluster_module, "_WORKER_PATIENCE", 1)
        match(*arguments)

    monkeypatch.setattr(PairMatcher, "match", deserted)
    status, messages = run("fix", photos, "-o", tmp_path / "out", "--scheduler", address)
    assert status == 2
    assert "has no workers. Waiting up to 1 s" in messages
    assert "had no workers for 1 s" in messages

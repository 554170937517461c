import sqlite3
import stat
import subprocess
import sys
from contextlib import closing
from importlib import metadata
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
import pyvips

import samelight as sl
from benchmarks.scenes import sample
from samelight.linking import cache
from tests.helpers import COMMAND, contents, run, write_image


def solve(folder, **options):
    result = sl.Album(folder, **options).solve()
    return result.pairs_matched, [photo.correction.to_json() for photo in result.photos]


def test_only_new_pairs_are_matched(photos, views):
    _, cold = solve(photos)
    assert solve(photos) == (0, cold)
    assert solve(photos, cache=False) == (3, cold)
    (photos / "0.jpg").rename(photos / "9.jpg")
    write_image(photos / "3.jpg", views[1][3])
    assert solve(photos) == (3, solve(photos, cache=False)[1])


def test_a_changed_photo_or_mask_is_noticed(photos, tmp_path, views):
    solve(photos)
    write_image(photos / "1.jpg", views[1][4])
    assert solve(photos)[0] == 2
    for rows in (50, 100):
        write_image(
            tmp_path / "masks/1.jpg.png", (np.indices((300, 400))[0] > rows).astype(np.uint8)
        )
        assert solve(photos, masks=tmp_path / "masks")[0] == 2
    with pytest.raises(sl.SamelightError, match="limit"):
        solve(photos, max_megapixels=0.01)


def test_an_interrupted_run_resumes(photos):
    def interrupt(stage, done, total):
        if stage == "Matching" and done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        solve(photos, progress=interrupt)
    assert solve(photos)[0] == 1


@pytest.mark.parametrize("damage", ["garbage", "cut", "flipped", "schema", "folder"])
def test_a_damaged_cache_costs_only_time(photos, private_cache, damage):
    _, expected = solve(photos)
    file = private_cache / "cache.sqlite"
    data = file.read_bytes()
    file.unlink()
    if damage == "folder":
        file.mkdir()
    elif damage == "schema":
        sqlite3.connect(file).execute("CREATE TABLE entries (other)").connection.close()
    else:
        flipped = bytes(byte ^ (index % 997 == 996) for index, byte in enumerate(data))
        file.write_bytes(
            {"garbage": b"x" * 9999, "cut": data[: len(data) // 2], "flipped": flipped}[damage]
        )
    assert [solve(photos)[1] for _ in range(2)] == [expected] * 2
    assert solve(photos)[0] == (3 if damage == "folder" else 0)


def test_it_is_private_bounded_and_can_be_cleared(photos, private_cache, monkeypatch, capsys):
    monkeypatch.setenv("SAMELIGHT_CACHE", str(private_cache / "new"))
    monkeypatch.setenv("SAMELIGHT_CACHE_MEGABYTES", "0.3")
    solve(photos)
    for path in private_cache.rglob("*"):
        assert sys.platform == "win32" or not stat.S_IMODE(path.stat().st_mode) & 0o077  # no modes
    assert sum(map(len, contents(private_cache).values())) < 300_000
    assert solve(photos)[0] == 0
    run("cache")
    assert "3 pairs" in capsys.readouterr().out
    run("cache", "--clear")
    assert not contents(private_cache)


def test_arrays_are_never_cached(views, private_cache):
    sl.harmonize(views[1][:2])
    assert not contents(private_cache)


def test_two_runs_can_share_it(photos, tmp_path):
    write_image(photos / "other.jpg", sample("flower"))
    runs = [subprocess.Popen([*COMMAND, "fix", photos, "-o", tmp_path / name]) for name in "ab"]
    assert [process.wait() for process in runs] == [0, 0]
    assert contents(tmp_path / "a")["1.jpg"] == contents(tmp_path / "b")["1.jpg"]
    assert solve(photos)[0] == 0


@pytest.mark.parametrize("changed", ["correction.py", "splines.py", "libvips", "rawpy"])
def test_other_code_or_libraries_make_their_own_entries(photos, changed):
    solve(photos)
    read, version = Path.read_bytes, metadata.version
    patches = {
        "libvips": mock.patch.object(pyvips, "version", lambda _: 99),
        "rawpy": mock.patch(
            "importlib.metadata.version", lambda name: "0" if name == changed else version(name)
        ),
    }
    edited = mock.patch.object(
        Path, "read_bytes", lambda path: read(path) + b"#" * (path.name == changed)
    )
    cache._code_version.cache_clear()
    with patches.get(changed, edited):
        matched, _ = solve(photos)
    cache._code_version.cache_clear()
    assert (matched, solve(photos)[0]) == (3, 0)


@pytest.mark.parametrize("damaged_from", [0, 4096])
def test_a_damaged_cache_is_closed_before_it_is_deleted(photos, private_cache, damaged_from):
    """As Windows demands."""
    solve(photos)
    file = private_cache / "cache.sqlite"
    file.write_bytes(file.read_bytes()[:damaged_from].ljust(file.stat().st_size, b"x"))
    still_open, connect, unlink = [], sqlite3.connect, Path.unlink

    class Tracked(sqlite3.Connection):
        def close(self):
            still_open.remove(self)
            super().close()

    def tracked(*arguments, **options):
        still_open.append(connect(*arguments, factory=Tracked, **options))
        return still_open[-1]

    def unlink_unless_open(path, **options):
        if still_open:
            raise PermissionError
        unlink(path, **options)

    with (
        mock.patch("sqlite3.connect", tracked),
        mock.patch.object(Path, "unlink", unlink_unless_open),
    ):
        assert [solve(photos)[0] for _ in range(3)][-1] == 0


def test_a_cache_that_another_program_locks_is_waited_for_only_once(private_cache):
    with closing(cache.Cache()) as opened, closing(sqlite3.connect(cache.cache_file())) as other:
        other.execute("BEGIN IMMEDIATE")
        opened.put(cache.Kind.PAIR, {b"first": b"1"})
        assert opened._run("PRAGMA busy_timeout", ()) == [(0,)]
        other.rollback()
        opened.put(cache.Kind.PAIR, {b"second": b"2"})
        assert opened.get([b"first", b"second"]) == {b"second": b"2"}


def test_it_gives_back_links_and_features_whole(photos):
    cold, warm = (sl.Album(photos).graph for _ in range(2))
    assert (len(warm.links), warm.pairs_matched) == (3, 0)
    np.testing.assert_equal(vars(warm.links), vars(cold.links))
    np.testing.assert_equal(*(list(map(vars, graph.features)) for graph in (warm, cold)))

import gc
import pickle
import threading
import weakref
from unittest import mock

import pytest

import samelight as sl
from samelight import _core
from samelight.linking import prepared
from samelight.linking.reading import identify
from samelight.photos.collect import collect
from samelight.workers import Workers


@pytest.fixture
def made(monkeypatch):
    """A weak reference to every photo that has been prepared."""
    references, prepare = [], _core.PreparedPhoto

    def tracked(*arguments):
        photo = prepare(*arguments)
        references.append(weakref.ref(photo))
        return photo

    monkeypatch.setattr(_core, "PreparedPhoto", tracked)
    return references


def count_alive(references):
    gc.collect()
    return sum(each() is not None for each in references)


def test_an_album_prepares_each_photo_once_and_frees_only_its_own(photos, views, made):
    alive = []

    def finish_another(stage, done, total):
        if (stage, done) == ("Reading", total):
            sl.Album(views[1][3:5]).solve()
            alive.append(count_alive(made))

    album = sl.Album(photos, progress=finish_another)
    album.solve()
    assert (len(made), alive, count_alive(made)) == (5, [3], 0)


def test_a_worker_keeps_them_between_tasks_and_frees_them_when_idle(views, made):
    (photo,), _ = identify(collect(views[1][:1]).photos, Workers())
    task = pickle.dumps(prepared.PreparedPhotos())  # whose original is gone, as in another process
    others = set(threading.enumerate())
    for _ in range(2):
        pickle.loads(task).get(photo)
        assert (len(made), count_alive(made)) == (1, 1)

    (keeper,) = set(threading.enumerate()) - others
    with mock.patch.object(prepared, "_IDLE_SECONDS", 0):
        pickle.loads(task).get(photo)
        keeper.join()
    assert count_alive(made) == 0


def test_applying_a_result_prepares_nothing(photos, tmp_path, made):
    sl.Album(photos).solve().save(tmp_path / "out")
    made.clear()
    assert "skipped" not in {each.outcome for each in sl.apply(tmp_path / "out", photos).photos}
    assert not made

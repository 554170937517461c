"""A large album's thumbnails wait in a temporary file, and nothing else can tell."""

import pickle
import tempfile

import numpy as np
import pytest

import samelight as sl
from benchmarks.scenes import sample, spoiled_views
from samelight import pipeline
from samelight.linking import shelf

VIEWS = spoiled_views(sample("china"), 3)[1]


def described():
    return pipeline.describe(pipeline.collect(VIEWS).photos).features


@pytest.fixture
def in_memory(monkeypatch):
    """The features as a small album keeps them. From then on, only one thumbnail fits."""
    features = described()
    monkeypatch.setattr(shelf, "_IN_MEMORY", len(features[0].packed))
    return features


@pytest.mark.parametrize("has_pread", [True, False])
def test_thumbnails_leave_memory_and_come_back_the_same(in_memory, monkeypatch, has_pread):
    if not has_pread:
        monkeypatch.delattr("os.pread", raising=False)
    shelved = described()
    assert [bool(each.packed) for each in shelved] == [True, False, False]
    for each, sent, held in zip(
        shelved, pickle.loads(pickle.dumps(shelved)), in_memory, strict=True
    ):
        assert np.array_equal(each.thumbnail(), held.thumbnail())
        assert (sent.packed, sent.key) == (held.packed, held.key)


def test_the_result_is_the_same(monkeypatch):
    expected = sl.harmonize(VIEWS)
    monkeypatch.setattr(shelf, "_IN_MEMORY", 0)
    assert np.array_equal(sl.harmonize(VIEWS), expected)


def test_without_a_temporary_folder_they_stay_in_memory(in_memory, monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    assert [each.packed for each in described()] == [each.packed for each in in_memory]

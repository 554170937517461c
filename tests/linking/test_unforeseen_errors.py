"""One photo's unforeseen error costs only that photo."""

from unittest import mock

import numpy as np
import pytest

import samelight as sl
from samelight import constancy
from samelight.constancy import correcting
from samelight.linking import pair_matcher
from samelight.photos.files import FilePhoto
from tests.helpers import outcomes, run


def failing_once(function, error):
    errors = [error]

    def replacement(*arguments):
        if errors:
            raise errors.pop()
        return function(*arguments)

    return replacement


@pytest.mark.parametrize(
    ("step", "error", "reason"),
    [
        ("thumbnail", np.linalg.LinAlgError("Singular\nmatrix"), "LinAlgError: Singular matrix"),
        ("thumbnail", MemoryError(), "not enough memory"),
        ("inputs", KeyError(), "(KeyError)"),
    ],
)
def test_in_reading(photos, tmp_path, step, error, reason):
    with mock.patch.object(FilePhoto, step, failing_once(getattr(FilePhoto, step), error)):
        status, messages = run("fix", photos, "-o", tmp_path / "out", "--jobs", 1)
    assert status == 1
    assert reason in messages
    written = [photo["outcome"] for photo in outcomes(tmp_path / "out").values()]
    assert written == ["skipped", "corrected", "corrected"]


def test_in_matching_it_is_named_and_not_cached(photos, tmp_path):
    failing = failing_once(pair_matcher.find_overlap, RuntimeError("no room"))
    with mock.patch.object(pair_matcher, "find_overlap", failing):
        _, messages = run("fix", photos, "-o", tmp_path / "out", "--jobs", 1)
    assert "0.jpg and 2.jpg could not be compared" in messages
    assert "Wrote 3 photos" in messages
    assert sl.Album(photos).solve().pairs_matched == 1


def test_in_constancy(views):
    failing = failing_once(correcting.eigenflow, ZeroDivisionError())
    with mock.patch.object(correcting, "eigenflow", failing):
        result = constancy.correct(views[1][1:3], views[1][:1], jobs=1)
    assert [photo.outcome for photo in result.photos] == ["skipped", "corrected"]

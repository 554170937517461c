import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import samelight as sl
from benchmarks.scenes import difference, relight, sample
from samelight import pipeline
from samelight.consistency.presets import DEFAULT
from samelight.edits.choices import Choices
from samelight.edits.edit import Edit
from samelight.linking.options import LinkOptions
from samelight.workers import Workers
from tests.helpers import outcomes, read_image, write_image


def pickled(value):
    return pickle.loads(pickle.dumps(value))


def through_pickles(photos, choices):
    """The steps, as if each ran in another process."""
    with ThreadPoolExecutor() as executor:
        workers = Workers(progress=lambda *_: None, executor=executor)
        collection = pickled(pipeline.collect(photos))
        described = pickled(pipeline.describe(collection.photos, workers))
        graph = pickled(pipeline.link(described, pickled(LinkOptions()), workers))
        problem = pipeline.set_up(graph, pickled(DEFAULT), workers)
        pipeline.solve(collection, problem, Choices())  # it now holds the core's factors
        return pickled(pipeline.solve(collection, pickled(problem), pickled(choices), workers))


def test_every_value_pickles_and_the_steps_give_what_an_album_does(views):
    album = sl.Album(views[1])
    album.pin(0)
    album.edit(2, exposure=0.3)
    choices = Choices().with_pin(0).with_edit(2, Edit(exposure=0.3))
    result, expected = through_pickles(views[1], choices), album.solve()
    np.testing.assert_array_equal(pipeline.render(result), expected.images())
    assert (result.groups, result.links) == (expected.groups, expected.links)


def test_files_are_saved_with_their_true_colours_after_pickling(photos, views, tmp_path):
    result = through_pickles(photos, Choices().with_pin(0).with_left_out(2))
    saved = pickled(pipeline.save(result, tmp_path / "out"))
    assert [photo.output for photo in saved.photos] == ["0.jpg", "1.jpg", None]
    assert difference(read_image(tmp_path / "out/1.jpg"), views[0][1]) < 1.2


def test_a_reason_is_an_enum_that_reads_as_its_words(photos, tmp_path):
    write_image(photos / "other.png", sample("flower"))
    album = sl.Album(photos)
    album.leave_out("2.jpg")
    result = album.solve()
    assert result["other.png"].reason is sl.Reason.NOTHING_SHARED
    assert f"{result['other.png'].reason}" == "it shares nothing with any other photo"
    assert result.save(tmp_path / "out").photos[2].reason is sl.Reason.LEFT_OUT
    assert outcomes(tmp_path / "out")["2.jpg"]["reason"] == "left out"


def test_a_retouched_file_stays_protected_after_its_release(photos, views, tmp_path):
    album = sl.Album(photos)
    album.edit_from(0, write_image(tmp_path / "out/0.jpg", relight(views[1][0], -0.5)))
    album.release(0)
    with pytest.raises(sl.SamelightError, match="one of the originals"):
        album.solve().save(tmp_path / "out", overwrite=True)


def test_the_steps_need_no_options_or_workers(views):
    collection = pipeline.collect(views[1][:2])
    problem = pipeline.set_up(pipeline.link(pipeline.describe(collection.photos)))
    fixed = pipeline.render(pipeline.solve(collection, problem, Choices().with_pin(0)))
    np.testing.assert_array_equal(fixed, sl.harmonize(views[1][:2], 0))


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("progress", [None, lambda *_: None])
@pytest.mark.parametrize("count", [1, 3])
def test_named_and_unnamed_steps_share_a_heap(jobs, progress, count):
    # Reading on one thread and matching on another would hold the prepared photos twice.
    workers, caller = Workers(jobs, progress), threading.get_ident()
    named, unnamed = (
        workers.map(step, lambda _: threading.get_ident() == caller, range(count))
        for step in ("Reading", None)
    )
    assert named == unnamed

"""What is learnt from a retouched copy, against edits that share nothing with the model."""

import io

import numpy as np
import PIL.Image
import pytest

import samelight as sl
from benchmarks.retouching import (
    bright_skin,
    brushed,
    graduated,
    hsl_panel,
    teal_and_muted,
    turned_in_lab,
    vignette,
)
from benchmarks.scenes import difference, relight, retouch, sample, saturate, view
from samelight.color.stages import HueTable
from samelight.output.result_file import read_result
from tests.helpers import read_image, run, write_image

CHINA = sample("china")


def exported(image):
    """Cropped, and saved as JPEG."""
    file = io.BytesIO()
    PIL.Image.fromarray(image[20:-10, 40:]).save(file, "JPEG", quality=85)
    return np.array(PIL.Image.open(file))


def learnt(original, copy):
    album = sl.Album([original])
    album.edit_from(0, copy)
    result = album.solve()
    return result[0].correction, " ".join(result.notes)


def has_table(correction):
    return any(isinstance(stage, HueTable) for stage in correction.stages)


@pytest.mark.parametrize(
    "edit", [teal_and_muted, bright_skin, turned_in_lab, lambda x: retouch(teal_and_muted(x))]
)
def test_single_hues_are_learnt(edit):
    correction, notes = learnt(CHINA, exported(edit(CHINA)))
    assert has_table(correction)
    assert not notes
    other = view(CHINA, (0.4, 0.6), 1.5)[0]
    assert difference(correction.apply(other), edit(other)) < 0.8


@pytest.mark.parametrize("name", ["china", "coffee", "flower"])
@pytest.mark.parametrize("edit", [np.copy, retouch, lambda image: relight(image, 1)])
def test_an_edit_of_tones_has_no_table_and_no_note(name, edit):
    correction, notes = learnt(sample(name), exported(edit(sample(name))))
    assert not has_table(correction)
    assert not notes


def test_hues_that_the_photo_lacks_stay_as_they_are():
    coffee = sample("coffee").copy()
    coffee[:, :200] = saturate(coffee[:, :200], 0)
    correction, _ = learnt(coffee, hsl_panel(coffee, orange=(20, 0.6, 0), red=(15, 0.6, 0)))
    assert has_table(correction)
    unseen = np.array([[0.2, 0.6, 0.3], [0.2, 0.6, 0.6], [0.3, 0.4, 0.8], [0.5, 0.2, 0.7]])
    assert abs(correction.on_colors(unseen) - unseen).max() < 0.02


@pytest.mark.parametrize("edit", [retouch, teal_and_muted])
@pytest.mark.parametrize(
    ("local", "word"), [(vignette, "vignette"), (graduated, "graduated"), (brushed, "brushwork")]
)
def test_local_work_is_named_and_does_not_spread(edit, local, word):
    correction, notes = learnt(CHINA, exported(local(edit(CHINA))))
    assert word in notes
    assert has_table(correction) == (edit is teal_and_muted)
    assert difference(correction.apply(CHINA), edit(CHINA)) < 1


def test_hues_spread_in_shares_and_are_stored(photos, tmp_path, views):
    copy, out = write_image(tmp_path / "copy.png", bright_skin(views[1][0])), tmp_path / "out"
    assert run("fix", photos, "-o", out, "--edited", f"0.jpg={copy}").status == 0
    assert difference(read_image(out / "1.jpg"), bright_skin(views[0][1])) < 1.5
    assert all(has_table(photo.result.correction) for photo in read_result(out))

    album = sl.Album([CHINA[:240, :320]] * 9, sequence=True)
    album.edit_from(0, bright_skin(CHINA[:240, :320]))
    album.pin(8)
    first, middle = (album.solve()[k].correction.stages[0] for k in (0, 4))
    assert isinstance(middle, HueTable)
    np.testing.assert_allclose(middle.values, first.values / 2, atol=1e-3)

import json

import numpy as np
import pytest

import samelight as sl
from benchmarks.scenes import difference, sample, spoiled_views
from tests.helpers import contents, read_image, write_image


def test_pins_can_be_changed_and_released_without_matching_again(views):
    stages = []
    album = sl.Album(views[1], progress=lambda stage, done, total: stages.append(stage))
    automatic = album.solve().images()
    stages.clear()
    album.pin(3)
    assert album.solve()[3].outcome == "reference"
    album.release("3")
    np.testing.assert_array_equal(album.solve().images(), automatic)
    assert "Matching" not in stages


def test_a_reference_moves_only_its_own_group(views):
    album = sl.Album([*views[1][:3], *spoiled_views(sample("coffee"), 2)[1]])
    automatic = album.solve()
    album.pin(0)
    pinned = album.solve()
    assert pinned.groups == [["0", "1", "2"], ["3", "4"]]
    np.testing.assert_array_equal(pinned.images()[3:], automatic.images()[3:])


def test_the_result_file_says_what_was_done(photos, tmp_path, views):
    write_image(photos / "other.png", sample("flower"))
    album = sl.Album(photos)
    album.pin(photos / "0.jpg")
    album.solve().save(tmp_path / "out")
    document = json.loads((tmp_path / "out/samelight-result.json").read_text())
    assert (document["format_version"], document["pairs_tried"]) == (1, 6)
    assert [photo["outcome"] for photo in document["photos"]] == [
        "reference",
        "corrected",
        "corrected",
        "unlinked",
    ]
    assert {(link["a"], link["b"]) for link in document["links"]} == {
        ("0.jpg", "1.jpg"),
        ("0.jpg", "2.jpg"),
        ("1.jpg", "2.jpg"),
    }
    assert all(
        link["after"] < link["before"] and 0 < link["weight"] <= 1 for link in document["links"]
    )
    assert str(tmp_path) not in json.dumps(document)
    for name in ("0.jpg", "other.png"):
        assert contents(tmp_path / "out")[name] == contents(photos)[name]
    assert difference(read_image(tmp_path / "out/1.jpg"), views[0][1]) < 1.2


def test_an_album_of_arrays_can_be_saved(views, tmp_path):
    result = sl.Album([views[1][0], views[1][1] / 255]).solve()
    assert [photo.output for photo in result.save(tmp_path).photos] == ["0.png", "1.tif"]
    np.testing.assert_array_equal(read_image(tmp_path / "0.png"), result.images()[0])


def test_a_file_that_changed_since_matching_is_not_given_a_stale_correction(photos, tmp_path):
    result = sl.Album(photos).solve()
    write_image(photos / "1.jpg", sample("flower"))
    with pytest.warns(sl.LeftAloneWarning, match="1.jpg: the file changed"):
        result.save(tmp_path / "out")
    assert not (tmp_path / "out/1.jpg").exists()

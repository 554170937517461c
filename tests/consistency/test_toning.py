"""A toned copy follows only in tone, and changes nothing for the others."""

from functools import cache

import numpy as np
import pytest

import samelight as sl
from benchmarks.scenes import difference, relight, sample, saturate, spoiled_views
from benchmarks.sequences import TONINGS, as_jpeg, chroma
from samelight.color.spaces import LUMA
from samelight.consistency.album_photos import AlbumPhotos
from samelight.consistency.toning import ToningOptions, find_toned


@cache
def views():
    truths, spoiled = spoiled_views(sample("china"), 4)
    return truths, [as_jpeg(each) for each in spoiled[:3]]


def toned(name, stops=0.0):
    return as_jpeg(TONINGS[name](relight(views()[0][3], stops)))


def found_in(photos):
    graph = sl.Album(photos).graph
    palettes = np.array([each.palette for each in graph.features])
    is_gray = np.array([each.is_gray for each in graph.features])
    album = AlbumPhotos(palettes, is_gray, np.zeros(len(is_gray)))
    return np.flatnonzero(find_toned(graph.links, album, ToningOptions())).tolist()


def hue(image):
    red, green, blue = image.mean(axis=(0, 1))
    return np.degrees(np.arctan2(red - green, green - blue))


@pytest.mark.parametrize("name", TONINGS)
@pytest.mark.parametrize("options", [{}, {"preset": "survey"}, {"reference": 0}], ids=str)
def test_a_toned_copy_keeps_its_toning_and_leaves_the_others_alone(name, options):
    others, copy = views()[1], toned(name)
    *fixed, fixed_copy = sl.harmonize([*others, copy], **options)
    assert max(map(difference, fixed, sl.harmonize(others, **options))) < 1
    assert abs(hue(fixed_copy) - hue(copy)) < 10
    assert 0.8 < chroma(fixed_copy) / chroma(copy) < 1.15


def test_a_toned_copy_follows_in_tone():
    copy, truth = toned("split-toned", -1.2), views()[0][3]
    fixed = sl.harmonize([*views()[1], copy], reference=0)[3]
    assert abs((fixed @ LUMA).mean() - (truth @ LUMA).mean()) < 4


def test_a_toned_reference_sets_only_the_tones():
    others, copy = views()[1], toned("split-toned", -1.2)
    *fixed, fixed_copy = sl.harmonize([*others, copy], reference=3)
    np.testing.assert_array_equal(fixed_copy, copy)
    beside_gray = sl.harmonize([*others, saturate(copy, 0)], reference=3)
    assert max(map(difference, fixed, beside_gray)) < 1
    assert np.mean(fixed[0]) < 0.85 * np.mean(others[0])


def test_it_takes_only_the_tones_of_other_edits_and_all_of_its_own():
    album = sl.Album([*views()[1], toned("sepia")])
    before = list(album.solve().images())[3]
    album.edit(0, temperature=-0.6, exposure=-0.5)
    follows = list(album.solve().images())[3]
    assert abs(hue(follows) - hue(before)) < 3 and chroma(follows) > 0.8 * chroma(before)
    assert follows.mean() < 0.9 * before.mean()
    album.edit(3, saturation=-1)
    assert chroma(list(album.solve().images())[3]) < 1


def test_toned_copies_are_found_where_they_are_the_most():
    assert found_in([views()[1][0], *map(toned, TONINGS)]) == [1, 2, 3, 4]


def test_a_scene_of_one_colour_is_still_corrected():
    truths, spoiled = spoiled_views(np.uint8(saturate(sample("china"), 0) * [0.95, 0.75, 0.5]), 4)
    fixed = sl.harmonize([as_jpeg(each) for each in spoiled], reference=0)
    for each, truth in zip(fixed, truths, strict=True):
        assert difference(each, truth) < difference(as_jpeg(truth), truth) + 0.5


@pytest.mark.parametrize("stops", [[0.3, -0.3, -2.5], [-2, -0.5, 0.3], -3, 1.5])
def test_a_strong_cast_or_exposure_is_no_toning(stops):
    assert found_in([*views()[1], as_jpeg(relight(views()[0][3], stops))]) == []


@pytest.mark.parametrize("name", ["reception", "small_room", "sacre_coeur", "pano_cliff"])
def test_no_real_photo_is_taken_for_toned(shared, name):
    assert found_in(shared / "photos" / name) == []

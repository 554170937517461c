from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from unittest import mock

import numpy as np
import PIL.Image
import pytest

import samelight as sl
from benchmarks.scenes import difference, relight, sample
from samelight import _core
from samelight.linking.build import link
from samelight.linking.links import WHOLE_SIDE
from samelight.linking.options import LinkOptions
from samelight.linking.reading import describe
from samelight.photos.collect import collect
from samelight.workers import Workers
from tests.helpers import write_image

WIDE = sample("china")
CORNER, SIZE = np.array([110, 170]), np.array([128, 85])  # a zoom of 5


def resized(image, size):
    return np.array(PIL.Image.fromarray(image).resize(size, PIL.Image.Resampling.LANCZOS))


def close_up():
    (left, top), (right, bottom) = CORNER, CORNER + SIZE
    return resized(WIDE[top:bottom, left:right], (480, 319))


def links_of(images, masks=None, jobs=None, **options):
    photos, workers = collect(images, masks=masks).photos, Workers(jobs)
    return link(describe(photos, workers), LinkOptions(**options), workers).links


def test_a_close_up_is_found_at_its_place_in_the_wide_shot():
    pair = [WIDE, close_up()]
    assert not links_of(pair, closer_look=False)
    links = links_of(pair)
    assert links.kinds.tolist() == ["texture"]
    in_wide, in_close_up = links.places[0].swapaxes(0, 1) / WHOLE_SIDE
    assert np.median(abs(in_wide * WIDE.shape[1::-1] - (CORNER + in_close_up * SIZE))) < 1
    assert links.coverage[0] == pytest.approx([1 / 25, 1], rel=0.5)


def test_a_close_up_takes_the_colours_of_its_wide_shot():
    source = relight(close_up(), [-0.8, -0.5, -0.2])
    assert difference(sl.transfer(source, WIDE), close_up()) < difference(source, close_up()) / 3


def test_order_and_threads_change_nothing():
    images = [WIDE, close_up(), sample("astronaut")]
    forward, backward = links_of(images, jobs=1), links_of(images[::-1], jobs=3)
    assert (forward.pairs.tolist(), backward.pairs.tolist()) == ([[0, 1]], [[1, 2]])
    np.testing.assert_array_equal(forward.colors, backward.colors[:, :, ::-1])


def test_masked_pixels_give_no_samples():
    mask = np.ones(WIDE.shape[:2], bool)
    mask[:, :135] = False
    links = links_of([WIDE, close_up()], masks=[mask, None])
    assert (links.places[0, :, 0, 0] / WHOLE_SIDE * WIDE.shape[1]).min() > 135


@pytest.mark.parametrize("options", [{"sequence": True}, {"pairs": [(0, 1)]}, {"preset": "paper"}])
def test_only_our_own_search_looks_closer(options):
    assert not sl.Album([WIDE, close_up()], **options).solve().links


def test_an_album_of_one_group_costs_nothing(views):
    with mock.patch.object(_core, "locate_close_up") as locate:
        assert len(links_of(views[1][:3])) == 3
    locate.assert_not_called()


def test_an_executor_finds_the_link_and_the_cache_keeps_it(tmp_path):
    paths = [tmp_path / "wide.png", tmp_path / "close.png"]
    for path, image in zip(paths, [WIDE, close_up()], strict=True):
        write_image(path, image)
    with ProcessPoolExecutor(1, get_context("spawn")) as executor:
        first = sl.Album(paths, executor=executor).solve()
    with mock.patch.object(_core, "PreparedPhoto") as prepare:
        second = sl.Album(paths).solve()
    prepare.assert_not_called()
    assert len(first.links) == 1
    assert second.links == first.links


@pytest.mark.parametrize("zoom", [1, 2, 3])
def test_a_watermark_of_another_size_links_nothing(zoom):
    logo = np.random.default_rng(0).integers(0, 2, (6, 14, 1), np.uint8).repeat(3, axis=2) * 255
    images = [resized(sample(name), (640, 427)) for name in ("china", "flower")]
    for image, scale in zip(images, (zoom, 1), strict=True):
        margin, width, height = 8 * scale, 98 * scale, 42 * scale
        image[-margin - height : -margin, -margin - width : -margin] = resized(
            logo, (width, height)
        )
    assert links_of(images).pairs.tolist() == links_of(images, closer_look=False).pairs.tolist()

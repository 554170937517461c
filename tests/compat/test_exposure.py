import pickle

import cv2
import numpy as np
import pytest

from benchmarks.panoramas import (
    COMPENSATORS,
    Tile,
    compensated,
    seam_error,
    tiles_of,
    unevenly_lit,
    vignetted,
)
from benchmarks.scenes import difference, relight, sample
from samelight.color.correction import Correction
from samelight.color.stages import GainField
from samelight.compat import ExposureCompensator
from samelight.compat.wrapping import Wrap

PHOTO = sample("china")[..., ::-1]


def other_settings(tile, rng):
    return 255 * (
        relight(tile, rng.uniform(-1, -0.2) + rng.uniform(-0.2, 0.2, 3)) / 255
    ) ** rng.uniform(0.85, 1.2)


@pytest.fixture(scope="module")
def tiles():
    return tiles_of(PHOTO, other_settings, np.random.default_rng(0))


def arguments_for(tiles):
    masks = [np.full(tile.image.shape[:2], 255, np.uint8) for tile in tiles]
    return [tile.told for tile in tiles], [tile.image.copy() for tile in tiles], masks


@pytest.mark.parametrize("lens", [np.asarray, vignetted])
def test_seams_are_under_half_of_opencvs(lens):
    tiles = tiles_of(
        PHOTO, lambda tile, rng: other_settings(lens(tile), rng), np.random.default_rng(0), 1
    )
    *theirs, ours = (
        seam_error(tiles, compensated(make(), tiles)) for make in COMPENSATORS.values()
    )
    assert ours < min(theirs) / 2


def test_a_sky_with_a_clipped_channel_shows_no_seam():
    photo = relight(PHOTO, [0.7, 0.2, 0])
    photo[:30] = 255
    tiles = [
        Tile(photo[:, :400], (0, 0), (0, 0)),
        Tile(relight(photo[:, 250:], -1), (250, 0), (250, 0)),
    ]
    left, right = compensated(ExposureCompensator(), tiles)
    assert abs(left[:120, 250:].astype(int) - right[:120, :150]).mean() < 2


def test_a_reference_keeps_its_colours_and_the_others_return_to_the_truth(tiles):
    truths = tiles_of(PHOTO, lambda tile, _: tile, np.random.default_rng(0))
    fixed = compensated(ExposureCompensator(reference=1), [tiles[0], truths[1], *tiles[2:]])
    np.testing.assert_array_equal(fixed[1], truths[1].image)
    assert np.mean([difference(a, b.image) for a, b in zip(fixed, truths, strict=True)]) < 1.2


@pytest.mark.parametrize("kind", [np.copy, cv2.UMat])
def test_images_are_corrected_in_place_also_after_pickling(tiles, kind):
    corners, images, masks = arguments_for(tiles)
    compensator, image = ExposureCompensator(), kind(images[2])
    compensator.feed(corners, list(map(kind, images)), list(map(kind, masks)))
    returned = pickle.loads(pickle.dumps(compensator)).apply(2, corners[2], image, kind(masks[2]))
    for each in (image, returned):
        assert type(each) is type(image)
        np.testing.assert_array_equal(
            cv2.UMat(each).get(), compensated(ExposureCompensator(), tiles)[2]
        )


def test_masked_pixels_take_no_part_and_black_borders_stay_black(tiles):
    corners, images, masks = arguments_for(tiles)
    results = []
    for filling in (200, 0):
        for image, mask in zip(images, masks, strict=True):
            image[:, -40:], mask[:, -40:] = filling, 0
        compensator = ExposureCompensator()
        compensator.feed(corners, images, masks)
        results.append(
            [compensator.apply(k, corners[k], images[k].copy(), masks[k]) for k in range(6)]
        )
    first, second = np.array(results)
    np.testing.assert_array_equal(first[:, :, :-40], second[:, :, :-40])
    assert not second[:, :, -40:].any()


@pytest.mark.parametrize(
    "convert",
    [
        lambda image: image[..., 1],
        lambda image: image / np.float32(255),
        lambda image: image * np.uint16(257),
        lambda image: cv2.cvtColor(image, cv2.COLOR_BGR2BGRA),
    ],
)
def test_other_kinds_of_image(tiles, convert):
    converted = [tile._replace(image=convert(tile.image)) for tile in tiles[:2]]
    before, after = (
        [tile.image for tile in converted],
        compensated(ExposureCompensator(), converted),
    )
    shift = tiles[1].corner[0]
    gaps = [abs(a[:, shift:].astype(float) - b[:, :-shift]).mean() for a, b in (before, after)]
    assert gaps[1] < gaps[0] / 4
    assert after[0].dtype == before[0].dtype


def test_images_that_overlap_nothing_are_unchanged_and_misuse_is_named(tiles):
    apart = [tiles[0], tiles[2]]
    for some in (apart, apart[:1]):
        np.testing.assert_array_equal(
            compensated(ExposureCompensator(), some), [tile.image for tile in some]
        )
    with pytest.raises(ValueError, match="were fed"):
        ExposureCompensator().apply(0, (0, 0), tiles[0].image, None)
    with pytest.raises(ValueError, match="getMatGains"):
        ExposureCompensator().setMatGains([np.ones((1, 1))])
    with pytest.raises(ValueError, match="corner and a mask"):
        ExposureCompensator().feed([(0, 0)], [], [])


@pytest.mark.parametrize("name", ["china", "coffee", "astronaut"])
@pytest.mark.parametrize(
    ("spoil", "jitter"),
    [(other_settings, 15), (lambda tile, rng: tile * rng.uniform(0.65, 1), 15), (unevenly_lit, 8)],
)
def test_tiles_out_of_register_still_beat_block_gains(name, spoil, jitter):
    tiles = tiles_of(sample(name)[..., ::-1], spoil, np.random.default_rng(1), jitter)
    ours, theirs = (
        seam_error(tiles, compensated(COMPENSATORS[each](), tiles))
        for each in ("samelight", "Block gains")
    )
    assert ours < theirs / 2


def test_an_overlap_that_no_shift_aligns_is_still_used():
    dark = relight(PHOTO[:, 250:], -1.5)
    turn = cv2.getRotationMatrix2D((75, 200), 10, 1)
    turned = cv2.warpAffine(dark, turn, dark.shape[1::-1], borderMode=cv2.BORDER_REFLECT)
    tiles = [Tile(PHOTO[:, :400], (0, 0), (0, 0)), Tile(turned, (250, 0), (250, 0))]
    before, after = (
        abs(left[:, 250:].mean() - right[:, :150].mean())
        for left, right in ([PHOTO[:, :400], turned], compensated(ExposureCompensator(), tiles))
    )
    assert after < before / 4


@pytest.mark.parametrize("channels", [1, 2, 3])
@pytest.mark.parametrize(
    ("dtype", "white"),
    [("i2", 255), ("i2", 4095), ("u2", 255), ("i4", 255), ("i8", 65535), ("f2", 1), ("f4", 255)],
)
def test_every_depth_gives_what_bytes_give(tiles, dtype, white, channels):
    some = [tile._replace(image=tile.image[..., :channels].copy()) for tile in tiles[:2]]
    converted = [tile._replace(image=(tile.image * (white / 255)).astype(dtype)) for tile in some]
    results = (compensated(ExposureCompensator(), each) for each in (some, converted))
    for expected, image in zip(*results, strict=True):
        assert (image.dtype, image.shape) == (dtype, expected.shape)
        assert abs(image.astype(float) * 255 / white - expected).mean() < 0.6


@pytest.mark.parametrize("dtype", [np.int16, np.float32])
def test_bytes_are_fed_and_the_blenders_type_is_corrected(tiles, dtype):
    corners, images, masks = arguments_for(tiles)
    compensator, image = ExposureCompensator(), images[1].astype(dtype)
    compensator.feed(corners, images, [mask[..., None] for mask in masks])
    compensator.apply(1, corners[1], image, masks[1])
    assert abs(image.clip(0, 255) - compensator.apply(1, corners[1], images[1], None)).max() < 1.5


@pytest.mark.parametrize("reference", [None, 2])
def test_gains_can_be_kept_and_handed_on(tiles, reference):
    first, second = ExposureCompensator(reference=reference), ExposureCompensator()
    expected = compensated(first, tiles)
    second.setMatGains(first.getMatGains())
    second.setUpdateGain(False)
    corners, images, masks = arguments_for(tiles)
    second.feed(corners, [image // 2 for image in images], masks)
    np.testing.assert_array_equal(
        [second.apply(k, corners[k], images[k], masks[k]) for k in range(6)], expected
    )


def test_settings_read_back_as_opencvs():
    ours, theirs = ExposureCompensator(), cv2.detail.BlocksGainCompensator()
    for name, values in {
        "NrFeeds": [3],
        "SimilarityThreshold": [0.5],
        "BlockSize": [16, 8],
        "NrGainsFilteringIterations": [1],
        "UpdateGain": [False],
    }.items():
        assert getattr(ours, f"get{name}")() == getattr(theirs, f"get{name}")()
        for each in (ours, theirs):
            getattr(each, f"set{name}")(*values)
        assert getattr(ours, f"get{name}")() == getattr(theirs, f"get{name}")()


def test_a_dim_sixteen_bit_panorama_is_not_clipped_at_fourteen_bits():
    dim = PHOTO * np.uint16(90)
    tiles = [Tile(dim[:, :400], (0, 0), (0, 0)), Tile(dim[:, 250:] // 4 * 3, (250, 0), (250, 0))]
    fixed = compensated(ExposureCompensator(reference=0), tiles)[1]
    assert abs(fixed.astype(int) - dim[:, 250:]).mean() < 257


def test_the_corrections_are_all_that_apply_does_and_keep_black_and_white():
    tiles = tiles_of(PHOTO, lambda tile, _: vignetted(tile), np.random.default_rng(0))
    corners, images, masks = arguments_for(tiles)
    compensator = ExposureCompensator()
    compensator.feed(corners, images, masks)
    ends = np.tile(np.uint8([[0], [255]]), (9, 9, 3))
    for index, correction in enumerate(compensator.corrections):
        stored = Correction.from_json(correction.to_json())
        expected = stored.apply(images[index][..., ::-1])[..., ::-1]
        applied = compensator.apply(index, corners[index], images[index], masks[index])
        np.testing.assert_array_equal(applied, expected)
        shading = Correction(correction.stages[:1])
        assert not shading.is_pointwise
        np.testing.assert_array_equal(shading.apply(ends), ends)


@pytest.mark.parametrize("reference", [None, 1])
def test_light_that_falls_across_each_tile_leaves_no_seam(reference):
    tiles = tiles_of(PHOTO, unevenly_lit, np.random.default_rng(0))
    assert seam_error(tiles, compensated(ExposureCompensator(reference=reference), tiles)) < 1


def test_an_image_across_the_cut_of_a_full_circle_is_evened_out_as_any_other():
    circle, corners = np.hstack([PHOTO, PHOTO[:, ::-1]]), range(0, 1280, 160)
    rng = np.random.default_rng(0)
    images = [np.uint8(unevenly_lit(np.roll(circle, -x, axis=1)[:, :260], rng)) for x in corners]
    masks = [np.full(image.shape[:2], 255, np.uint8) for image in images]
    for each in (images, masks):
        gap = np.zeros_like(each[-1], shape=(427, 1020, *each[-1].shape[2:]))
        each[-1] = np.hstack([each[-1][:, 160:], gap, each[-1][:, :160]])
    corners = [(x, 0) for x in (*corners[:-1], 0)]
    compensator = ExposureCompensator()
    compensator.feed(corners, images, masks)
    first, before, across = (
        compensator.apply(k, corners[k], images[k], masks[k]) for k in (0, 6, 7)
    )
    assert difference(across[:, :100], first[:, :100]) < 1
    assert difference(across[:, 1120:1220], before[:, 160:]) < 1
    assert not across[:, 100:1120].any()


def test_clouds_that_are_white_in_every_image_stay_white():
    def under_clouds(tile, rng):
        return np.where(tile.min(axis=2, keepdims=True) > 235, 255, other_settings(tile, rng))

    tiles = tiles_of(PHOTO, under_clouds, np.random.default_rng(0))
    before = np.array([tile.image for tile in tiles])
    after = np.array(compensated(ExposureCompensator(), tiles))
    assert after[before.min(axis=3) == 255].mean() > 253


def test_a_view_is_corrected_in_place_and_a_read_only_array_is_not(tiles):
    corners, images, masks = arguments_for(tiles)
    compensator, canvas = ExposureCompensator(), np.pad(images[0], [(0, 0), (5, 5), (0, 0)])
    compensator.feed(corners, images, masks)
    compensator.apply(0, corners[0], canvas[:, 5:-5], masks[0])
    images[0].flags.writeable = False
    copy = compensator.apply(0, corners[0], images[0], masks[0])
    np.testing.assert_array_equal(canvas, np.pad(copy, [(0, 0), (5, 5), (0, 0)]))
    np.testing.assert_array_equal(images[0], tiles[0].image)
    assert (copy != images[0]).any()


def test_the_gains_of_a_narrow_image_across_the_cut_can_be_set_again():
    field = GainField(np.random.default_rng(0).uniform(0.8, 1.2, (17, 17, 9, 3)))
    parted = Wrap(left_end=50, right_start=3950, width=4000).parted(Correction((field,)))
    first, later = ExposureCompensator(), ExposureCompensator()
    first.corrections = [parted]
    later.setMatGains(first.getMatGains())
    assert np.array_equal(later.corrections[0].stages[0].values, parted.stages[0].values)

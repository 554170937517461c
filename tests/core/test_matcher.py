import pickle
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import cv2
import numpy as np
import pytest

import samelight as sl
from benchmarks.problems import prepare, seeded_pair
from benchmarks.scenes import OVERLAYS, relight, sample, view
from benchmarks.twins.patch_field import PatchField
from samelight import _core
from samelight.photos.files import FilePhoto

UNRELATED = ["china", "flower", "astronaut", "coffee", "chelsea", "rocket"]


@pytest.mark.parametrize(
    ("zoom", "turn", "bend"), [(1, 0, 0), (1.3, 20, 6), (2.5, 0, 0), (0.8, 90, 0), (1.1, 180, 3)]
)
def test_flow_is_true_under_zoom_turn_bend_and_colour(zoom, turn, bend):
    b = sample("china")
    a, truth = view(b, (0.4, 0.55), zoom, turn, bend, size=(300, 300) if zoom < 1 else (480, 320))
    found = sl.match(relight(a, [-1.2, -0.8, -0.3]), b)
    assert found.linked
    assert found.coverage > 0.6
    errors = np.linalg.norm(found.flow + np.dstack(np.indices(a.shape[:2])[::-1]) - truth, axis=2)
    assert np.median(errors[found.confidence > 0.5]) < 1
    assert np.mean(errors[found.confidence > 0.5] < 4) > 0.95
    assert (np.isnan(found.flow).all(axis=2) == (found.confidence == 0)).all()


def test_samples_know_where_they_were_taken():
    b = sample("china")
    a, truth = view(b, (0.4, 0.55), zoom=1.3, turn=20, size=(320, 400))
    colors, places, origins = _core.match(prepare(a), prepare(b)).samples(512)
    in_a, in_b = (places[:, k] / 65535 * image.shape[1::-1] for k, image in enumerate((a, b)))
    x, y = in_a.astype(int).T
    errors = np.linalg.norm(truth[y, x] + 0.5 - in_b, axis=1)
    assert np.mean(origins == _core.Origin.TEXTURE) > 0.5
    assert np.median(errors[origins == _core.Origin.TEXTURE]) < 1
    assert np.median(abs(cv2.blur(a, (6, 6))[y, x] - colors[:, 0].astype(int))) < 4


def test_a_subject_that_moved_is_followed():
    a, b = sample("china").copy(), sample("china").copy()
    face = cv2.resize(sample("astronaut")[30:230, 130:330], (150, 150))
    a[200:350, 100:250], b[150:300, 400:550] = face, view(face, zoom=1, bend=5, size=(150, 150))[0]
    found = sl.match(a, b)
    assert np.mean(np.linalg.norm(found.flow[210:340, 110:240] - [300, -50], axis=2) < 15) > 0.7
    assert np.nanmedian(abs(found.flow[:150])) < 0.5


@pytest.mark.parametrize("overlay", [None, *OVERLAYS])
def test_unrelated_photos_do_not_link_even_through_an_overlay(overlay):
    stamp = OVERLAYS.get(overlay, lambda image: image)
    prepared = [prepare(stamp(cv2.resize(sample(name), (640, 440)))) for name in UNRELATED]
    assert not any(_core.match(*pair).linked for pair in combinations(prepared, 2))


@pytest.mark.parametrize("overlay", ["a watermark in a corner", "a tiled one"])
def test_a_watermark_does_not_link_photos_of_different_shapes(overlay):
    stamp = OVERLAYS[overlay]
    a, b = (
        stamp(cv2.resize(sample("flower"), (640, 420))),
        stamp(cv2.resize(sample("coffee"), (480, 640))),
    )
    assert not sl.match(a, b).linked


def test_masked_and_transparent_pixels_take_no_part():
    a, b = sample("china"), view(sample("china"))[0]
    mask = np.ones(a.shape[:2], bool)
    mask[100:300, 200:400] = False
    masked = sl.match(a, b, masks=(mask, None))
    assert masked.linked
    assert not masked.confidence[102:298, 202:398].any()
    hidden = np.dstack([np.where(mask[..., None], a, 255 - a), 255 * mask.astype(np.uint8)])
    np.testing.assert_allclose(sl.match(hidden, b).flow, masked.flow, atol=1e-3)


def test_a_flat_picture_links_to_nothing():
    flat = np.full((100, 100, 3), 90, np.uint8)
    found = sl.match(flat, flat)
    assert (found.linked, found.coverage) == (False, 0)
    assert np.isnan(found.flow).all()


@pytest.fixture(scope="module")
def pair(views):
    return prepare(views[1][1]), prepare(views[1][2])


def fingerprint(found):
    flow = found.flow((60, 80), (60, 80))[0]
    return found.score, found.coverage, found.samples(64)[0].tobytes(), flow.tobytes()


def test_all_kernels_and_threads_give_the_same_bits(pair):
    with ThreadPoolExecutor(4) as pool:
        results = pool.map(
            lambda name: fingerprint(_core.match(*pair, kernels=name)), _core.instruction_sets() * 3
        )
    assert len(set(results)) == 1


def test_swapping_the_photos_swaps_the_result(pair):
    forward, backward = _core.match(*pair), _core.match(*pair[::-1])
    assert forward.coverage == pytest.approx(backward.coverage[::-1], abs=0.01)
    means = forward.samples(512)[0].mean(axis=0), backward.samples(512)[0].mean(axis=0)[::-1]
    np.testing.assert_allclose(*means, atol=1)


def test_a_photo_that_keeps_only_its_codes_matches_as_before(views):
    a, b = prepare(views[1][1]), prepare(views[1][2])
    before = fingerprint(_core.match(a, b))
    a.keep_only_codes()
    assert fingerprint(_core.match(a, b)) == before
    with pytest.raises(ValueError, match="kept only its codes"):
        _core.Codebook(np.ones((1024, 128), np.uint8)).signature_of(a)


def test_stats_follow_the_steps_and_count_the_samples_origins(pair):
    stats = _core.match(*pair).stats
    assert all(seconds > 0 for seconds, _ in stats.values())
    left = {step: count for step, (_, count) in stats.items()}
    assert left["fine search"] >= left["round trip"] >= left["overlays"] >= left["fine regions"] > 0
    assert left["fine regions"] < left["flat areas"] <= left["subjects"]
    unrelated = _core.match(prepare(sample("coffee")), prepare(sample("china")))
    assert list(unrelated.stats) == ["seeds"]


def test_without_extension_only_texture_is_sampled(pair):
    found = _core.match(*pair, _core.MatchOptions(flat_reach=0, subject_sweeps=0))
    assert set(found.samples(4096)[2]) == {_core.Origin.TEXTURE}
    assert _core.Origin.FLAT in _core.match(*pair).samples(4096)[2]


@pytest.mark.parametrize(
    "options",
    [
        {"min_coarse_score": 1e4},
        {"min_fine_region_score": 1e4},
        {"min_link_score": 1e4},
        {"min_matched_share": 1},
    ],
)
def test_each_threshold_can_refuse_a_link(pair, options):
    assert _core.match(*pair).linked
    assert not _core.match(*pair, _core.MatchOptions(**options)).linked


def test_samples_alone_show_the_same_colours_as_a_full_match():
    a, b = sample("china").copy(), relight(sample("china"), [-0.6, -0.3, 0.2])
    b = np.uint8(b * np.linspace(0.75, 1, b.shape[1])[:, None])
    face = cv2.resize(sample("astronaut")[30:230, 130:330], (200, 200))
    a[200:400, 50:250], b[150:350, 400:600] = face, face[:, ::-1]
    full, sparse = (
        _core.match(prepare(a), prepare(b), _core.MatchOptions(only_for_samples=each)).samples(
            10**5
        )
        for each in (False, True)
    )
    np.testing.assert_allclose(sparse[0].mean(axis=0), full[0].mean(axis=0), atol=3)
    shares = [np.mean(each[2] == _core.Origin.SUBJECT) for each in (full, sparse)]
    assert shares[0] > 0 and shares[1] == pytest.approx(shares[0], rel=0.3)


@pytest.mark.parametrize("zoom", [1.1, 1.2, 1.35])
def test_a_wide_overlap_in_one_light_is_matched_one_way_to_the_same_effect(zoom):
    scene = sample("china")
    a, b = view(scene, (0.45, 0.5), 1.2)[0], relight(view(scene, (0.55, 0.5), zoom, 4)[0], -0.5)
    full, quick = (
        _core.match(prepare(a), prepare(b), _core.MatchOptions(only_for_samples=each))
        for each in (False, True)
    )
    assert quick.stats["fine regions"][1] < 0.65 * full.stats["fine regions"][1]
    np.testing.assert_allclose(quick.coverage, full.coverage, rtol=0.1)
    colors = quick.samples(512)[0]
    assert np.median(abs(relight(colors[None, :, 0], -0.5)[0] - 1.0 * colors[:, 1])) <= 2


@pytest.mark.parametrize(
    "names",
    [("seneca/IMG_0499.jpg", "seneca/IMG_0582.jpg"), ("conch/conch_01.jpg", "conch/conch_70.jpg")],
)
def test_texture_that_the_coarse_level_blurs_away_still_links(shared, names):
    found = _core.match(
        *(FilePhoto(each, shared / "photos" / each).thumbnail().prepare() for each in names)
    )
    assert found.level_scores[0] < _core.MatchOptions().min_coarse_score
    assert found.linked


def test_two_spires_do_not_link_two_buildings(shared):
    names = "sacre_coeur/04398000_3306414527.jpg", "sceaux/100_7108.JPG"
    album = sl.Album([shared / "photos" / each for each in names], cache=False)
    assert not album.solve().links


def test_photos_can_be_matched_at_twice_the_size():
    options = _core.PrepareOptions(working_area=640 * 480, keypoints=2000)
    assert _core.working_size(4000, 3000, options) == [640, 480]
    b = sample("china")
    a, truth = view(b, (0.4, 0.55), zoom=1.3, turn=20)
    large = [
        _core.PreparedPhoto(
            _core.thumbnail(image, *_core.working_size(*image.shape[1::-1], options)), options
        )
        for image in (a, b)
    ]
    assert 1500 < len(_core.descriptors_of(large[1])) / 2 <= 2000
    flow, confidence = _core.match(*large).flow(a.shape[:2], b.shape[:2])
    errors = np.linalg.norm(flow + np.dstack(np.indices(a.shape[:2])[::-1]) - truth, axis=2)
    assert np.mean(confidence > 0.5) > 0.5
    assert np.median(errors[confidence > 0.5]) < 0.3


def test_options_are_checked_values_with_a_stable_repr():
    assert repr(_core.MatchOptions(sweeps=3)) == "MatchOptions()"
    options = pickle.loads(pickle.dumps(_core.MatchOptions(min_link_score=6, sweeps=2)))
    assert repr(options) == "MatchOptions(sweeps=2, min_link_score=6.0)"
    with pytest.raises(AttributeError):
        options.sweeps = -1
    with pytest.raises(ValueError, match="keypoints must be from 1 to 20000, not 0"):
        _core.PrepareOptions(keypoints=0)
    with pytest.raises(ValueError, match="min_link_score must be"):
        _core.MatchOptions(min_link_score=np.nan)


def test_patchmatch_agrees_with_its_twin():
    a, b, seeds = seeded_pair()
    field, twin = _core.search_field(a, b, seeds, 3), PatchField(a, b)
    warps, scores = twin.search(seeds, 3)
    ours, theirs = field[..., 6] > 0.7, scores > 0.7
    assert ours.mean() > 0.4
    assert np.mean(ours == theirs) > 0.95
    assert (
        np.mean(np.linalg.norm(field[..., :2] - warps[:, :, 0], axis=2)[ours & theirs] < 0.5) > 0.95
    )
    for y, x in np.argwhere(ours):
        assert twin.patches[x, y].score(field[y, x, :6].reshape(3, 2)) == pytest.approx(
            field[y, x, 6], abs=0.01
        )

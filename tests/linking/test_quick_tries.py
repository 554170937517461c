from itertools import combinations

from benchmarks.data import files_of, load, unrelated_pairs
from benchmarks.problems import prepare
from benchmarks.scenes import OVERLAYS
from samelight import _core
from samelight.linking.pair_matcher import find_overlap
from samelight.photos.files import FilePhoto


def test_a_quick_try_that_lacks_only_the_coarse_score_is_not_searched_again(shared):
    usual = _core.MatchOptions(only_for_samples=True)
    lenient = _core.MatchOptions(only_for_samples=True, min_link_score=1)  # ends at the quick try
    completed = 0
    for a, b in combinations([prepare(load(path)) for path in files_of("lund")[:16]], 2):
        found, quick = _core.match(a, b, usual), _core.match(a, b, lenient)
        (coarse, fine), (skipped, quick_fine) = found.level_scores, quick.level_scores
        left = {step: count for step, (_, count) in quick.stats.items()}
        if (
            skipped
            or not quick.linked
            or left["fine regions"] < 140
            or left["overlays"] < left["round trip"]
        ):
            continue  # no quick try, a tiny match, or an overlay
        if coarse and (coarse + quick_fine) / 2 > usual.min_link_score:
            assert (found.linked, fine) == (True, quick_fine)
            completed += 1
    assert completed > 0


def test_a_quick_try_links_neither_two_dogs_nor_a_tiled_watermark(shared):
    dogs = [("dog/02.jpg", "dog8/01.jpg"), ("dog/04.jpg", "dog8/03.jpg")]
    for pair in dogs:
        photos = (FilePhoto("", shared / "photos/subjects" / name) for name in pair)
        assert find_overlap(*(each.thumbnail().prepare() for each in photos)) is None
    stamp = OVERLAYS["a tiled one"]
    for pair in unrelated_pairs(100, seed=2):
        assert find_overlap(*(prepare(stamp(load(path).copy())) for path in pair)) is None

import pickle

import numpy as np
import pytest

import samelight as sl
from benchmarks.scenes import difference, flicker_and_fade, flickering_fade, relight, sample, view
from samelight import _core
from samelight.compat.seams import Canvas
from samelight.linking.build import link
from samelight.linking.links import SAMPLES, WHOLE_SIDE, Links
from samelight.linking.options import LinkOptions
from samelight.linking.reading import describe
from samelight.photos.collect import collect
from samelight.workers import Workers

# Two crops of one picture: the (x, y) of their first pixels, and their widths and heights.
CORNERS, SIZES = np.array([[0, 0], [120, 60]]), np.array([[400, 300], [360, 320]])


def links_from(source, photos, corners):
    if source == "canvas":
        images = [
            _core.CanvasImage(each.image, np.ones(each.image.shape[:2], bool)) for each in photos
        ]
        canvas = Canvas(images, corners[:, ::-1], None, Workers())
        return Links.of(canvas.compare({}))
    points = np.random.default_rng(0).uniform([120, 60], [399, 299], (700, 2)) - corners[:, None]
    options = LinkOptions(matches={(0, 1): points} if source == "points" else None)
    return link(describe(photos, Workers()), options, Workers()).links


@pytest.mark.parametrize("order", [[0, 1], [1, 0]])
@pytest.mark.parametrize(
    ("source", "kind"), [("matcher", "texture"), ("points", "given"), ("canvas", "given")]
)
def test_every_source_knows_where_its_samples_are(source, kind, order):
    picture, corners, sizes = sample("china"), CORNERS[order], SIZES[order]
    crops = [picture[y : y + h, x : x + w] for x, y, w, h in np.hstack([corners, sizes])]
    links = links_from(source, collect(crops).photos, corners)

    assert links.kinds.tolist() == [kind]
    assert links.colors.shape == (1, SAMPLES, 2, 3)
    assert ((links.origins == _core.Origin.GIVEN) == (kind == "given")).all()
    in_picture = corners + links.places[0] / WHOLE_SIDE * sizes
    assert np.median(abs(in_picture[:, 0] - in_picture[:, 1])) < 1
    x, y = in_picture[:, 0].astype(int).T
    assert np.median(abs(links.colors[0, :, 0] - picture[y, x].astype(int))) < 10


def test_what_passes_between_the_steps_can_be_pickled(views):
    described = describe(collect(views[1][:3]).photos, Workers())
    stored = pickle.dumps((described, LinkOptions()))
    direct = link(described, LinkOptions(), Workers()).links
    later = pickle.loads(pickle.dumps(link(*pickle.loads(stored), Workers()))).links
    assert len(direct) == 3
    np.testing.assert_equal(vars(later), vars(direct))


def test_a_sequence_loses_its_flicker_and_keeps_its_fade():
    steady, frames = flickering_fade(sample("china"), 60)
    gone, kept = flicker_and_fade(steady, frames, sl.harmonize(frames, sequence=True))
    assert gone > 0.9
    assert 0.9 < kept < 1.1


def test_given_pairs_are_the_only_ones_tried(views):
    result = sl.Album(views[1], pairs=[(1, 0), ("0", "1"), (3, 4), (2, 2)]).solve()
    assert (result.pairs_tried, result.groups) == (2, [["0", "1"], ["3", "4"]])


def test_given_point_matches_replace_matching():
    reference = sample("china")
    truth, places = view(reference, zoom=1.3, turn=15)
    x, y = np.random.default_rng(0).integers(0, [400, 300], (600, 2)).T
    pair, points = (
        [reference, relight(truth, [-1, -0.7, -0.4])],
        (np.stack([x, y], axis=1), places[y, x]),
    )
    album = sl.Album(pair, matches={(1, 0): points})
    album.pin(0)
    assert album.solve().pairs_matched == 0
    assert [link.kind for link in album.solve().links] == ["given"]
    assert difference(album.solve().images()[1], truth) < 1.5
    with pytest.raises(ValueError, match=r"\(N, 2\)"):
        sl.Album(pair, matches={(1, 0): (points[0], points[1][:5])})

import json

import numpy as np
import pytest

import samelight as sl
from benchmarks.scenes import (
    bursts,
    difference,
    flicker_and_fade,
    flickering_fade,
    relight,
    sample,
    spoiled_views,
    view,
)
from samelight import _core
from samelight.prediction import candidates
from samelight.prediction.features import FEATURES, FROM_METADATA
from samelight.prediction.matchability import Matchability
from tests.helpers import refused, run, write_image

SCENES = ["china", "coffee", "astronaut", "chelsea"]


@pytest.fixture(scope="module")
def shuffled():
    """48 views of four scenes, and the scene of each."""
    images = [image for name in SCENES for image in spoiled_views(sample(name), 12)[1]]
    order = np.random.default_rng(0).permutation(48)
    return [images[index] for index in order], order // 12


@pytest.mark.parametrize(
    ("preset", "score_all_up_to"), [("default", 400), ("default", 0), ("paper", 400)]
)
def test_likely_pairs_find_every_scene(shuffled, monkeypatch, preset, score_all_up_to):
    monkeypatch.setattr(candidates, "_SCORE_ALL_UP_TO", score_all_up_to)
    images, scenes = shuffled
    result = sl.Album(images, preset=preset).solve()
    assert result.pairs_tried < 48 * (12 if preset == "default" else 21)
    assert sorted(scenes[list(map(int, names))].tolist() for names in result.groups) == [
        [k] * 12 for k in range(4)
    ]


def test_bursts_do_not_use_up_the_tries(tmp_path):
    bursts(tmp_path, [sample("china")], frames=25)
    result = sl.Album(tmp_path).solve()
    assert sum(link.a[:3] != link.b[:3] for link in result.links) >= 25
    assert result.pairs_tried < 50 * 12


def test_similarity_is_the_selective_match_kernel():
    signatures = np.random.default_rng(0).integers(2**64, size=(2, 2048, 2), dtype=np.uint64)
    signatures[1, :500], signatures[0, 400:900], signatures[1, 2000:] = (
        signatures[0, :500] ^ np.uint64(0xFF),
        0,
        0,
    )
    signs = np.unpackbits(signatures.view(np.uint8), axis=2) * 2.0 - 1
    has = signatures.any(axis=2)
    total = ((signs[0] * signs[1]).mean(axis=1).clip(0) ** 3)[has.all(axis=0)].sum()
    assert _core.WordKernel(signatures, False).compare(np.array([[0, 1]]))[0] == pytest.approx(
        total / np.sqrt(has.sum(axis=1).prod()), rel=1e-4
    )


@pytest.mark.parametrize("preset", FEATURES)
def test_metadata_can_only_help(preset):
    weights = Matchability.shipped(preset).weights
    assert min(weights.get(name, 0) for name in FROM_METADATA) >= 0
    assert weights["faces"] > 0


def test_users_can_train_their_own_classifier(photos, tmp_path):
    model = tmp_path / "model.json"
    assert "both pairs" in refused("matchability", "train", photos, "-o", model)
    write_image(photos / "other.jpg", sample("flower"))
    assert run("matchability", "train", photos, "-o", model).status == 0
    assert json.loads(model.read_text())["weights"]["words"] > 0
    assert run("fix", photos, "-o", tmp_path / "out", "--matchability", model).status == 0
    model.write_text('{"format_version": 1, "descriptors": "default"}')
    assert "damaged" in refused("fix", photos, "-o", tmp_path / "out", "--matchability", model)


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
    assert difference(album.solve().images()[1], truth) < 1.5
    with pytest.raises(ValueError, match=r"\(N, 2\)"):
        sl.Album(pair, matches={(1, 0): (points[0], points[1][:5])})

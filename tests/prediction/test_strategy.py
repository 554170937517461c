import json
from dataclasses import replace

import numpy as np
import pytest

import samelight as sl
from benchmarks.scenes import (
    bursts,
    sample,
    spoiled_views,
)
from samelight import _core
from samelight.linking.reading import describe
from samelight.photos.capture import Capture
from samelight.photos.collect import collect
from samelight.prediction import candidates
from samelight.prediction.features import FEATURES, pair_features
from samelight.prediction.matchability import Matchability, fit_matchability
from samelight.workers import Workers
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


@pytest.mark.parametrize("kind", FEATURES)
@pytest.mark.parametrize("metadata", ["time", "faces"])
def test_metadata_can_only_help(kind, metadata):
    """Even if, in the training album, it goes with the pairs that do not match."""
    rng = np.random.default_rng(0)
    matched = rng.random(400) < 0.3
    features = {name: matched + rng.normal(0, 1, 400) for name in FEATURES[kind]}
    features[metadata] = 1.0 * ~matched
    model = fit_matchability(kind, [(features, matched)])
    without = features | {metadata: np.zeros(400)}
    assert (model.score(features) >= model.score(without)).all()
    assert np.mean((model.score(without) > 0) == matched) > 0.75


@pytest.mark.parametrize("kind", FEATURES)
def test_the_shipped_models_favour_a_shared_moment_and_person(views, kind):
    (photo,) = describe(collect(views[1][:1]).photos, Workers()).features
    photos = [replace(photo, capture=Capture(time=time)) for time in (0, 5, None, None)]
    people = [frozenset(names) for names in ("A", "", "A", "")]
    pairs = np.array([[0, 1], [0, 2], [0, 3]])
    features = pair_features(kind, photos, people, pairs, Workers())
    same_moment, same_person, neither = Matchability.shipped(kind).score(features)
    assert min(same_moment, same_person) > neither


def test_training_names_what_it_cannot_use(photos, tmp_path):
    command = "matchability", "train", "-o", tmp_path / "model.json", photos
    alone = write_image(tmp_path / "alone/other.jpg", sample("flower"))
    assert "alone has no two photos" in refused(*command, alone.parent)
    alone.rename(photos / alone.name)
    (photos / "text.jpg").write_text("no photo")
    outcome = run(*command)
    assert outcome.status == 1
    assert "text.jpg: it is not a JPEG" in outcome.messages
    assert Matchability.load(tmp_path / "model.json").weights["words"] > 0


def test_users_can_train_their_own_classifier(photos, tmp_path):
    model = tmp_path / "model.json"
    assert "both pairs" in refused("matchability", "train", photos, "-o", model)
    write_image(photos / "other.jpg", sample("flower"))
    assert run("matchability", "train", photos, "-o", model).status == 0
    assert json.loads(model.read_text())["weights"]["words"] > 0
    assert run("fix", photos, "-o", tmp_path / "out", "--matchability", model).status == 0
    model.write_text('{"format_version": 1, "descriptors": "default"}')
    assert "damaged" in refused("fix", photos, "-o", tmp_path / "out", "--matchability", model)

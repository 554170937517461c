"""Random sequences of actions, after each of which the album must be as its user expects."""

from dataclasses import asdict, replace
from itertools import combinations

import numpy as np
import pytest

import samelight as sl
from benchmarks.problems import simulated_links
from benchmarks.scenes import relight, retouch, sample, saturate, spoiled_views
from samelight.edits.edit import SLIDERS, Edit
from samelight.edits.file import EDITS_NAME
from samelight.edits.look import Scope
from samelight.linking.build import MatchGraph
from samelight.prediction.photo_features import PhotoFeatures
from tests.helpers import read_image, run, write_image

PLACES = np.random.default_rng(0).random((128, 2))
NUDGE = 0.002  # moves no tone by a third of a level
SMALL = 2  # levels. Stages of under half a level each may come or go


def looks_of(album):
    """(photos, samples, 3): some of each photo's own colours as they are delivered, in levels."""
    colors = (each.palette[: len(PLACES)] / 255 for each in album.graph.features)
    photos = zip(album.solve().photos, colors, strict=True)
    return 255 * np.array([photo.correction.at(own, PLACES) for photo, own in photos]).clip(0, 1)


def changes(album, before):
    return abs(looks_of(album) - before).max(axis=(1, 2))


def some_edit(rng):
    sliders = {name: rng.uniform(-0.7, 0.7) for name in SLIDERS if rng.random() < 0.5}
    bent = [(0, 0.05), (rng.uniform(0.3, 0.6), rng.uniform(0.3, 0.6)), (rng.choice([0.9, 1]), 1)]
    curves = {str(rng.choice(["rgb", "red"])): bent} if rng.random() < 0.3 else {}
    scope = str(rng.choice(list(Scope), p=[0.2, 0.6, 0.2]))
    return Edit.checked(**sliders, curves=curves, scope=scope)


def some_action(rng, album, photo):
    """One that is done to `photo`, as a change of choices."""
    other = int(rng.choice(np.delete(np.arange(len(album.names)), photo)))
    link, edit = rng.choice(album.graph.links.pairs).tolist(), some_edit(rng)
    strength, reach = rng.random(2).tolist()
    actions = [
        *[lambda now: now.with_edit(photo, edit)] * 4,
        lambda now: now.with_edit(photo, Edit()),
        lambda now: now.with_pin(photo, photo not in now.pinned),
        lambda now: now.with_kept(photo, photo not in now.kept),
        lambda now: now.with_left_out(photo, photo not in now.left_out),
        lambda now: now.with_strength(photo, strength),
        lambda now: now.with_join(photo, other),
        lambda now: now.with_cut(*link) if not {*link} & {*sum(now.joins, ())} else now,
        lambda now: now.with_settings(reach=reach),
        lambda now: now.without(photo),
    ]
    return actions[rng.integers(len(actions))]


def play(album, rng, steps, change):
    """`change` takes a function from the album's choices to new ones."""
    for _ in range(steps):
        photo, earlier, before = int(rng.integers(len(album.names))), album.choices, looks_of(album)
        action = some_action(rng, album, photo)
        change(action)
        held = list({*earlier.edits, *earlier.pinned, *earlier.kept} - {photo})
        assert not changes(album, before)[held].any()
        if (album.choices.cuts, album.choices.settings) == (earlier.cuts, earlier.settings):
            change(lambda now, photo=photo, was=earlier: now.with_photo(photo, was.of(photo)))
            assert not changes(album, before).any()
            change(action)

        photo, earlier, before = int(rng.integers(len(album.names))), album.choices, looks_of(album)
        shown, name = album.sliders(photo), str(rng.choice(list(SLIDERS)))
        nudged = replace(shown, **{name: getattr(shown, name) * (1 - NUDGE) + NUDGE})
        change(lambda now, photo=photo, edit=nudged: now.with_edit(photo, edit))
        assert album.sliders(photo) == nudged
        assert changes(album, before).max() < SMALL

        own, rescoped = looks_of(album), replace(nudged, scope=Scope(rng.choice(list(Scope))))
        change(lambda now, photo=photo, edit=rescoped: now.with_edit(photo, edit))
        assert changes(album, own)[photo] == 0
        if rng.random() < 0.7:
            change(lambda now, photo=photo, was=earlier: now.with_photo(photo, was.of(photo)))
            assert album.choices == earlier
            assert not changes(album, before).any()


@pytest.fixture
def folder(tmp_path, views):
    others = [*spoiled_views(sample("coffee"), 2)[1], sample("flower"), saturate(views[1][4], 0)]
    for index, image in enumerate([*views[1][:4], *others]):
        write_image(tmp_path / f"album/{index}.png", image)
    return tmp_path / "album"


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("sequence", [False, True])
def test_no_action_surprises_among_strong_and_weak_links(seed, sequence):
    rng = np.random.default_rng(seed)
    chain = [(a, a + 1) for a in range(3, 11)]
    links, palettes, _ = simulated_links(rng, np.array([*combinations(range(4), 2), *chain]))
    links.coverage[:] = rng.choice([0.05, 0.1, 0.4], (len(links), 1))
    album = sl.Album([each[None] for each in palettes], sequence=sequence)
    album.graph = MatchGraph(
        [PhotoFeatures(palette=each) for each in palettes], {}, links, np.zeros(len(palettes)), 0, 0
    )
    play(album, rng, 25, lambda decide: album.decide(decide(album.choices)))


@pytest.mark.parametrize("seed", range(2))
def test_no_action_surprises_through_the_edits_file(folder, tmp_path, seed):
    album = sl.Album(folder)
    store = album.edits_store(home=folder / EDITS_NAME)

    def change(decide):
        store.change(decide)
        album.load_edits(folder / EDITS_NAME)

    change(lambda now: now)
    play(album, np.random.default_rng(seed), 25, change)
    assert run("fix", folder, "-o", tmp_path / "out", "--no-report").status == 0
    for photo in album.solve().photos:
        if photo.outcome != "skipped":
            expected = photo.correction.apply(read_image(folder / photo.name))
            np.testing.assert_array_equal(read_image(tmp_path / "out" / photo.name), expected)


def test_a_follower_shows_what_it_inherits_and_can_be_set_to_zero(views):
    album = sl.Album(views[1][:3])
    plain, curves = looks_of(album), {"red": [[0, 0.1], [0.5, 0.6], [0.9, 1]]}
    album.edit(0, exposure=0.6, tint=-0.2, saturation=0.3, curves=curves)
    assert album.all_sliders() == [Edit(exposure=0.6, tint=-0.2, saturation=0.3, curves=curves)] * 3
    album.edit(1)
    assert changes(album, plain)[1] == 0
    assert 0 < album.sliders(2).exposure < 0.6
    album.release(1)
    assert album.sliders(1).exposure == 0.6


def test_an_edit_of_zero_that_overrules_nothing_holds_back_no_other(views):
    album = sl.Album(views[1][:3])
    album.edit(1, exposure=0.5)
    album.edit(1, exposure=0)
    album.edit(0, exposure=0.3)
    assert album.sliders(1).exposure == 0.3


def test_a_nudge_keeps_what_a_photo_took_from_a_retouch(views):
    album = sl.Album(views[1][:3])
    album.edit_from(0, retouch(views[1][0]))
    before = looks_of(album)
    album.edit(1, **asdict(album.sliders(1)) | {"tint": NUDGE})
    assert changes(album, before).max() < SMALL
    before = looks_of(album)
    album.release(0)
    assert changes(album, before)[1] == 0


def test_a_nudge_gives_a_toned_photo_no_colour_and_takes_none_from_others(views):
    sepia = relight(saturate(views[0][3], 0), [0.2, -0.1, -0.6])
    album = sl.Album([*views[1][:3], sepia])
    album.edit(0, exposure=0.4, temperature=0.6)
    before = looks_of(album)
    album.edit(3, **asdict(album.sliders(3)) | {"contrast": NUDGE})
    assert album.sliders(3).temperature == 0
    assert changes(album, before).max() < SMALL


def test_neighbours_meet_an_edited_photo_that_a_pin_would_have_moved(views):
    album = sl.Album([views[0][0], views[0][1], relight(views[0][4], -1.5)], pairs=[(0, 1), (0, 2)])
    album.edit(0, contrast=0.3)
    before = looks_of(album)
    album.pin(2)
    assert changes(album, before)[:2] == pytest.approx([0, 0], abs=3)


def test_a_base_serves_under_another_preset_and_gives_way_to_strength(folder):
    album, other = sl.Album(folder, preset="survey"), sl.Album(folder, preset="paper")
    album.edits_store(home=folder / EDITS_NAME).change(lambda now: now.with_edit(1, Edit(tint=0.1)))
    for each in (album, other):
        each.load_edits()
    assert changes(other, looks_of(album))[1] == 0
    assert len(album.solve(strength=0)[1].correction.stages) == 1


def test_a_pin_elsewhere_does_not_burn_out_an_edited_group(shared):
    album = sl.Album(shared / "photos/sacre_coeur")
    edited, pinned = (
        next(index for index, name in enumerate(album.names) if start in name)
        for start in ("04408102", "17295357")
    )
    album.edit(edited, exposure=0.7)
    before = looks_of(album)
    album.pin(pinned)
    after = looks_of(album)
    np.testing.assert_array_equal(after[edited], before[edited])
    assert np.mean(after == 255) <= np.mean(before == 255)

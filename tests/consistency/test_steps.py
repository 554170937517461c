"""Each step of the solver on its own, on simulated links whose true cameras are known."""

import pickle
import weakref

import numpy as np
import pytest

from benchmarks.problems import album_graph, simulated_links, simulated_photos
from samelight import _core
from samelight.color import splines
from samelight.color.stages import Curves, Saturation
from samelight.consistency import steps, weights
from samelight.consistency.drift import remove_drift
from samelight.consistency.evidence import Evidence
from samelight.consistency.mean_look import MeanLookOptions, aim_at_mean_look
from samelight.consistency.presets import DEFAULT, in_one_light
from samelight.consistency.prior import Sliders
from samelight.consistency.solver import AlbumSolver
from samelight.edits.edit import Edit
from samelight.workers import Workers
from tests.consistency.test_solver import rendered

CHAIN = np.array([(a, b) for a in range(30) for b in range(a + 1, min(a + 3, 30))])
MIDDLE = np.array([0.5])


def album(pairs=CHAIN, noise=1.5):
    links, palettes, cameras = simulated_links(np.random.default_rng(0), pairs, noise)
    return links, simulated_photos(palettes), cameras


def evidence_of(links, photos):
    return Evidence(links, photos, DEFAULT.uniform_share, Workers())


def network_of(links, photos):
    everything = np.arange(len(links))
    return steps.weigh(evidence_of(links, photos), everything, everything[:0], DEFAULT)


def gains(factors):
    """Straight curves, from a factor for each channel and photo."""
    return np.asarray(factors)[..., None] * splines.identity()


def test_vetting_keeps_night_and_brackets_apart():
    links, photos, _ = album()
    lamp = np.random.default_rng(1).uniform(0.03, 0.6, (links.colors.shape[1], 1))
    links.colors[5, :, 1] = links.colors[5, :, 1] * lamp
    photos.brackets[29] = 1
    evidence, everything = Evidence(links, photos, 0.1, Workers()), np.arange(len(links))
    bracket = np.flatnonzero(CHAIN[:, 1] == 29).tolist()
    assert steps.vet(evidence, everything, DEFAULT, everything[:0])[1].tolist() == [5, *bracket]
    assert (
        steps.vet(evidence, everything, in_one_light(DEFAULT), everything[:0])[1].tolist()
        == bracket
    )


def test_a_link_that_scatters_weighs_less_and_is_not_exact():
    links, photos, _ = album()
    links.coverage[:] = 0.3
    noise = np.random.default_rng(1).normal(0, 15, links.colors[3].shape)
    links.colors[3] = (links.colors[3] + noise).clip(0, 255)
    network = network_of(links, photos)
    assert network.weights[3] < 0.2 * np.median(network.weights)
    assert network.exactness[3] < 0.01 < 0.7 < np.median(network.exactness)


def test_overlap_counts_in_full_only_in_exact_links():
    found = weights.overlap_weights(np.full(2, 0.3 / 8), np.array([0.0, 1]), DEFAULT.weights)
    np.testing.assert_allclose(found, [0.3 / 2, 0.3 / 8])


def test_a_drained_photo_gets_its_saturation_back():
    links, photos, _ = album()
    own = links.colors[links.pairs[:, 0] == 7, :, 0], links.colors[links.pairs[:, 1] == 7, :, 1]
    for side, colors in enumerate(own):
        drained = Saturation(np.array(0.75)).on_colors(colors.astype(float))
        links.colors[links.pairs[:, side] == 7, :, side] = np.rint(drained)
    saturations = network_of(links, photos).saturations
    assert saturations[7] / saturations[[6, 8]].mean() == pytest.approx(1 / 0.75, abs=0.05)


def test_light_on_a_plain_wall_is_not_taken_for_saturation():
    links, photos, _ = album(np.array([[0, 1]]))
    rng, size = np.random.default_rng(1), links.colors.shape[1]
    wall = rng.uniform(40, 90, (size, 1, 1)) + rng.normal(0, 1.5, (size, 1, 3)) * [[1], [0.4]]
    links.colors[0] = wall + rng.normal(0, 2.5, (size, 2, 1)) + rng.normal(0, 0.5, (size, 2, 3))
    links.coverage[:] = 0.03
    np.testing.assert_allclose(network_of(links, photos).saturations, 1, atol=0.05)


def test_the_minimum_agrees_and_the_slider_holds_it_back():
    links, photos, cameras = album(album_graph(np.random.default_rng(0), 20, 60))
    network = network_of(links, photos)
    free, held = (steps.minimise(network, Sliders(each), DEFAULT)[1].curves for each in (0, 1))
    assert rendered(Curves(free.swapaxes(0, 1)), cameras).std(axis=0).mean() < 1
    assert abs(splines.evaluate(held, splines.GRID) - splines.GRID).max() < 0.02


def test_drift_goes_while_one_photos_cast_and_the_mean_exposure_stay():
    network = network_of(*album(noise=8)[:2])
    ramp = np.linspace(-0.1, 0.1, 30)
    factors = 1 + ramp + np.array([ramp, 0 * ramp, -0.299 / 0.114 * ramp])
    factors[0, 15] += 0.1
    red, green, _ = splines.evaluate(remove_drift(gains(factors), network, DEFAULT.drift), [1])[
        ..., 0
    ]
    assert abs(red - green)[[0, 5, 24, 29]].max() < 0.1 / 3
    assert (red - green)[15] > 0.07
    assert green[29] - green[0] < 0.6 * np.ptp(ramp)
    assert green.mean() == pytest.approx(1, abs=0.01)


def test_the_mean_look_comes_back_by_one_curve():
    network = network_of(*album()[:2])
    sagging = splines.through(np.tile(splines.GRID**1.25, (3, 30, 1)))
    tones = splines.evaluate(aim_at_mean_look(sagging, network, MeanLookOptions()).curves, MIDDLE)
    assert abs(tones - 0.5).max() < 0.5 * (0.5 - 0.5**1.25)
    assert np.ptp(tones) < 1e-9


def test_the_best_look_is_that_of_the_well_exposed_few_and_not_the_mean():
    links, photos, _ = album(album_graph(np.random.default_rng(0), 12, 30))
    exposures = np.where(np.arange(12) < 3, 1, 0.5)
    scene = np.random.default_rng(1).integers(60, 220, (links.colors.shape[1], 1, 3))
    links.colors[:] = np.rint(scene * exposures[links.pairs][:, None, :, None])
    photos.palettes[:] = np.rint(scene[:512, 0] * exposures[:, None, None])
    solved = steps.minimise(network_of(links, photos), Sliders(), DEFAULT)
    targets = steps.choose_look(evidence_of(links, photos), *solved, DEFAULT)
    assert targets.leads[:3].min() > targets.leads[3:].max()
    shown = splines.evaluate(targets.curves, 0.6 * exposures[:, None])
    np.testing.assert_allclose(shown, 0.6, atol=0.02)


def test_a_change_too_small_to_see_is_dropped():
    photos = album()[1]
    factors = np.ones((3, 30))
    factors[:, :2] = 1.002, 1.02
    (kept,) = steps.drop_negligible(
        [Curves(gains(factors).swapaxes(0, 1))], photos, DEFAULT.min_change
    )
    np.testing.assert_array_equal(kept.values[:2, 0, 1], [1, 1.02])


def test_a_cut_refits_few_links_and_leaves_no_trace(monkeypatch):
    links, photos, _ = album(album_graph(np.random.default_rng(0), 150, 600))
    solver, fitted = AlbumSolver(links, photos, DEFAULT, Workers()), []
    first, cuts = solver.solve(), {tuple(links.pairs[100].tolist())}

    def link_terms(colors, *arguments, real=_core.link_terms, **options):
        fitted.append(len(colors))
        return real(colors, *arguments, **options)

    monkeypatch.setattr(_core, "link_terms", link_terms)
    solver.solve(keep_look=0.3)
    assert not fitted
    after_cut = solver.solve(cuts=cuts)
    assert sum(fitted) < 100
    fresh = AlbumSolver(links, photos, DEFAULT, Workers()).solve(cuts=cuts)
    for one, other in ((after_cut, fresh), (pickle.loads(pickle.dumps(solver)).solve(), first)):
        np.testing.assert_array_equal(one.stages[1].values, other.stages[1].values)


def test_a_solver_remembers_its_last_answer_and_is_freed_at_once():
    solver, looks = AlbumSolver(*album()[:2], DEFAULT, Workers()), {0: Edit(exposure=1).look()}
    first, again, weaker = (
        solver.solve(looks=looks, strength=each).stages[1] for each in (1, 1, 0.5)
    )
    assert again is first
    assert not np.array_equal(weaker.values, first.values)
    alive = weakref.ref(solver)
    del solver
    assert alive() is None


def test_fits_that_are_too_large_to_keep_give_the_same_solution(monkeypatch):
    links, photos, _ = album(album_graph(np.random.default_rng(0), 40, 150))
    cuts = {tuple(links.pairs[100].tolist())}
    expected = AlbumSolver(links, photos, DEFAULT, Workers(1)).solve(cuts=cuts)
    monkeypatch.setattr("samelight.consistency.evidence._MOST_KEPT", 3 * len(links))
    monkeypatch.setattr("samelight.consistency.energy._LINKS_FOR_THREADS", 0)
    solver = AlbumSolver(links, photos, DEFAULT, Workers(3))
    solver.solve()
    for one, other in zip(solver.solve(cuts=cuts).stages, expected.stages, strict=True):
        np.testing.assert_array_equal(one.values, other.values)

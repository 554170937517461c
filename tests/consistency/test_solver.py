"""The solver on simulated links, whose true cameras are known."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import LinearConstraint, minimize

from benchmarks.problems import album_graph, simulated_links, simulated_photos
from benchmarks.twins import splines as twin
from samelight.color import splines
from samelight.color.stages import Curves
from samelight.consistency.solver import AlbumSolver
from samelight.linking.links import Links, Overlap
from samelight.presets import preset_named
from samelight.workers import Workers

TONES = np.linspace(0.15, 0.7, 15)  # brighter ones clip in some of the cameras


def solved(links, palettes, preset="default", backend="goldfarb-idnani", pinned=()):
    options = replace(preset_named(preset).solving, backend=backend)
    return AlbumSolver(links, simulated_photos(palettes), options, Workers()).solve(pinned=pinned)


def curves_of(solution):
    (curves,) = (stage for stage in solution.stages if isinstance(stage, Curves))
    return curves


def rendered(curves, cameras):
    """What becomes of each scene tone, in levels: (photos, 3, tones)."""
    return 255 * splines.evaluate(curves.values, splines.evaluate(cameras, TONES))


def test_false_links_are_rejected():
    rng = np.random.default_rng(0)
    links, palettes, cameras = simulated_links(rng, album_graph(rng, 40, 200))
    false = rng.choice(200, 10, replace=False)
    links.colors[false, :, 0] = links.colors[false, :, 0] * 0.6
    solution = solved(links, palettes)
    kept = set(map(tuple, links.pairs[solution.used]))
    assert kept.isdisjoint(map(tuple, links.pairs[false]))
    assert len(kept) >= 180
    assert rendered(curves_of(solution), cameras).std(axis=0).mean() < 2


@pytest.mark.parametrize(
    ("preset", "noise"),
    [("survey", 1.5), ("default", 0.5)],  # the default follows fully only where links are exact
)
def test_a_reference_reaches_the_end_of_a_chain(preset, noise):
    pairs = np.array([(a, b) for a in range(50) for b in range(a + 1, min(a + 4, 50))])
    links, palettes, cameras = simulated_links(np.random.default_rng(1), pairs, noise)
    tones = rendered(curves_of(solved(links, palettes, preset, pinned=[0])), cameras)
    before = 255 * splines.evaluate(cameras, TONES)
    assert abs(tones - tones[0])[-10:].mean() < 0.3 * abs(before - before[0])[-10:].mean()


def test_a_bias_in_every_link_does_not_add_up_along_a_chain():
    pairs = np.array([(a, b) for a in range(60) for b in range(a + 1, min(a + 3, 60))])
    rng = np.random.default_rng(2)
    links, palettes, cameras = simulated_links(rng, pairs, noise=5)
    bias = np.diff(pairs)[..., None] * [0.7, 0, -0.7]  # 80 levels between red and blue in all
    biased = links.colors[:, :, 1] + bias + rng.random(links.colors[:, :, 1].shape)
    links.colors[:, :, 1] = biased.clip(0, 255)
    tones = rendered(curves_of(solved(links, palettes)), cameras)
    warmth = (tones[:, 0] - tones[:, 2]).mean(axis=1)
    assert abs(warmth[:10].mean() - warmth[-10:].mean()) < 15


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_both_back_ends_give_the_same_curves(preset):
    rng = np.random.default_rng(3)
    links, palettes, _ = simulated_links(rng, album_graph(rng, 20, 50))
    ours, osqp = (
        curves_of(solved(links, palettes, preset, name, [4])).values
        for name in ("goldfarb-idnani", "osqp")
    )
    np.testing.assert_allclose(*(splines.evaluate(each, TONES) for each in (ours, osqp)), atol=1e-4)


def test_the_paper_preset_minimises_the_papers_equations():
    levels = np.linspace(4, 250, 512)
    samples = np.rint(np.stack([levels, 0.8 * levels], axis=1))[None, ..., None].repeat(3, axis=3)
    links = Links.of({(0, 1): Overlap.given((0.5, 0.5), samples[0] / 255, np.zeros((512, 2, 2)))})
    curves = curves_of(solved(links, np.zeros((2, 8, 3), np.uint8), "paper")).values[:, 1]

    x, ends, middles = np.arange(256) / 255, np.array([0.0, 1]), np.arange(0.1, 1, 0.2)

    def energy(z):
        f, g, value = z[:7], z[7:], twin.evaluate
        total = 0.5 * np.sum((value(f, x) - value(g, 0.8 * x)) ** 2)
        total += 0.5 * np.sum((value(g, x) - value(f, np.minimum(x / 0.8, 1))) ** 2)
        for each in (f, g):
            total += 50000 * np.sum((value(each, ends) - ends) ** 2)
            total += 170 * np.sum((value(each, middles) - middles) ** 2)
            total += 0.08 * np.sum((5 * np.diff(each[1:])) ** 2)
        return total

    black = LinearConstraint(np.eye(14)[[0, 7]], ub=0)
    best = minimize(
        energy, np.tile(splines.identity(), 2), constraints=black, method="SLSQP", tol=1e-12
    )
    np.testing.assert_allclose(
        splines.evaluate(curves, x), splines.evaluate(best.x.reshape(2, 7), x), atol=1e-3
    )
    assert abs(splines.evaluate(curves, x) - x).max() > 0.02

"""The gain field, against least squares and against known light."""

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.linalg import spsolve

from benchmarks.problems import simulated_links, simulated_photos
from samelight import _core
from samelight.color.spaces import LUMA
from samelight.color.stages import GAIN_OFFSET, GainField
from samelight.consistency.presets import DEFAULT
from samelight.consistency.solver import AlbumSolver
from samelight.linking.links import WHOLE_SIDE
from samelight.workers import Workers

PAIRS = np.array([[0, 1], [0, 2], [1, 2], [2, 3]])
SIDE, LEVELS = 3, 4
STIFFNESS = np.array([1.0, 2, 3, 4])
PLACES = np.random.default_rng(0).uniform(1, 3, (4, SIDE, SIDE, 2)).astype(np.float32)
PRIOR = {"value": (0.3, 0.2), "gradient": (0.05, 0.02), "level_gradient": (0.01, 0.04)}
LANES = np.vstack([LUMA, np.eye(3)[[0, 2]] - LUMA])


def random_samples(seed, spread):
    """The colours, places and weights of each link."""
    rng = np.random.default_rng(seed)
    colors = rng.uniform(0.1, 0.9, (4, 200, 1, 3)) * np.exp(rng.normal(0, spread, (4, 200, 2, 3)))
    return colors, rng.random((4, 200, 2, 2)), rng.random((4, 200)) / 100


def fitted(samples, most=9.0, least_slope=-99.0, **settings):
    packed = np.concatenate([each.reshape(4, 200, -1) for each in samples], 2, dtype=np.float32)
    bounds, slopes = np.full((4, LEVELS, 3), most), np.full((4, LEVELS - 1), least_slope)
    free = {"outlier_scale": (1e3, 1e3), "max_steepening": 99, "rounds": 2, "iterations": 80}
    problem = PAIRS, packed, STIFFNESS, PLACES, -bounds, bounds, slopes
    return _core.fit_fields(*problem, offset=GAIN_OFFSET, **PRIOR | free | settings)[..., :3]


def hats(positions, nodes):
    return np.maximum(0, 1 - abs(positions.clip(0, 1)[..., None] * (nodes - 1) - np.arange(nodes)))


def test_the_fit_is_the_least_squares_solution():
    samples = colors, places, weights = random_samples(0, 0.1)
    gaps = np.log(colors[:, :, 0] / colors[:, :, 1]) @ LANES.T
    halves = np.exp(np.average(gaps[..., 0], axis=1, weights=weights)[:, None, None] * [0.5, -0.5])
    lumas = np.sqrt((colors @ LUMA).prod(axis=2))[..., None] * halves - GAIN_OFFSET
    shares = hats(places[..., 1], SIDE), hats(places[..., 0], SIDE), hats(lumas, LEVELS)
    signs = np.eye(4)[PAIRS] * [[1], [-1]]
    rows = sparse.csr_array(
        np.einsum("lep,lsey,lsex,lsez->lspyxz", signs, *shares).reshape(800, -1)
    )
    nodes = np.eye(SIDE * SIDE * LEVELS).reshape(SIDE, SIDE, LEVELS, -1)

    def squared_gradient(axis, factors):
        """Between two nodes, the larger of their factors counts."""
        factors = np.broadcast_to(factors, nodes.shape[:3])
        larger = np.maximum(np.delete(factors, 0, axis), np.delete(factors, -1, axis)).ravel()
        steps = np.diff(nodes, axis=axis).reshape(-1, nodes.shape[3]) * (nodes.shape[axis] - 1)
        return steps.T * larger @ steps

    def prior(photo, lane):
        value, gradient, level_gradient = (each[min(lane, 1)] for each in PRIOR.values())
        holds, smoothing = PLACES[photo, ..., :1], PLACES[photo, ..., 1:]
        form = value * np.diag(holds.repeat(LEVELS) ** (lane == 0))
        form += gradient * (squared_gradient(0, smoothing) + squared_gradient(1, smoothing))
        return STIFFNESS[photo] * (form + level_gradient * squared_gradient(2, 1)) / len(form)

    weighted, found = rows.T * weights.ravel(), fitted(samples)
    for lane in range(3):
        normal = weighted @ rows + sparse.block_diag([prior(photo, lane) for photo in range(4)])
        expected = spsolve(normal.tocsc(), -weighted @ gaps[..., lane].ravel())
        assert abs(expected).max() > 0.005
        np.testing.assert_allclose(found[..., lane].ravel(), expected, atol=2e-5)


@pytest.mark.parametrize("seed", range(4))
def test_a_field_keeps_its_bounds_and_neither_merges_nor_tears_tones(seed):
    weak = dict.fromkeys(PRIOR, (1e-4, 1e-4))
    samples, tones = random_samples(seed, 0.6), np.linspace(0, 1, 61)

    def extremes(logs):
        gains = np.exp(logs[..., 0]) @ hats(tones, LEVELS).T
        slopes = np.diff((tones + GAIN_OFFSET) * gains) / np.diff(tones)
        gammas = np.diff(logs[..., 0]) / np.diff(np.log(np.linspace(0, 1, LEVELS) + GAIN_OFFSET))
        return abs(logs).max(), slopes.min(), gammas.max()

    most, slope, gamma = extremes(fitted(samples, **weak))
    assert most > 0.3 and slope < 0.7 and gamma > 0.2
    most, slope, gamma = extremes(fitted(samples, 0.3, 0.7, max_steepening=0.2, **weak))
    assert most < 0.3 + 1e-5 and slope > 0.7 - 1e-5 and gamma < 0.2 + 1e-5


def solved_with_flare(strength):
    """Photo 0 is lit unevenly. Its true colours, what it shows, their places, and the solution."""
    rng = np.random.default_rng(0)
    links, palettes, _ = simulated_links(rng, PAIRS)
    truth = rng.uniform(0.2, 0.55, (links.colors.shape[1], 1)) * rng.uniform(0.9, 1.1, (1, 3))
    places = rng.random((len(truth), 2))
    shown = truth * np.exp(strength * (places[:, :1] - 0.5) * [1.1, 0.9, 1.1])
    seen = np.stack([shown, truth, truth, truth])
    links.colors[:] = np.rint(
        255 * seen[PAIRS].swapaxes(1, 2) + rng.normal(size=links.colors.shape)
    )
    links.places[:] = places[:, None] * WHOLE_SIDE
    palettes[:] = 255 * seen[:, :512]
    solver = AlbumSolver(links, simulated_photos(palettes), DEFAULT, Workers())
    return truth, shown, places, solver.solve(pinned={1, 2})


def test_a_known_flare_is_removed():
    truth, shown, places, solution = solved_with_flare(0.2)
    corrected = solution.correction(0).at(shown.astype(np.float32), places)
    assert abs(corrected - truth).mean() < 0.25 * abs(shown - truth).mean()


def test_photos_that_agree_get_no_field():
    fields = [each for each in solved_with_flare(0)[3].stages if isinstance(each, GainField)]
    assert (fields[-1].values == 1).all()

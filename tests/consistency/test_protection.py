"""The limits on harm, and the quadratic programs that hold the curves to them."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.linalg import block_diag
from scipy.optimize import nnls

from benchmarks.problems import album_graph, simulated_links, simulated_photos
from samelight import _core
from samelight.color import splines
from samelight.color.spaces import LUMA
from samelight.color.stages import Curves, Saturation
from samelight.consistency import steps
from samelight.consistency.constraints import constraints_on
from samelight.consistency.limits import Limits
from samelight.consistency.presets import DEFAULT
from samelight.consistency.prior import Sliders
from samelight.consistency.propagation import harmonic_shares
from samelight.consistency.protection import least_saturations, protect
from samelight.consistency.solver import AlbumSolver
from samelight.workers import Workers
from tests.consistency.test_steps import album, gains, network_of

COUNT = 8
MID = [0.4]
ROUGH = 8  # levels of noise, at which no link is exact
LIMITS = DEFAULT.protection.limits
# Five shades of skin in good light, from the darkest to the lightest.
SKINS = np.array([[70, 45, 35], [105, 68, 50], [150, 103, 76], [195, 146, 118], [225, 182, 160]])


def limits_of(network, pinned=(), leads=0.0, options=DEFAULT.protection):
    flags = np.isin(np.arange(len(network.groups)), pinned)
    return Limits(network, flags, harmonic_shares(network, flags), leads + 0 * flags, options)


def protected(targets, network, limits):
    priors = steps.minimise(network, Sliders(), DEFAULT)[1].energy.priors
    return protect(targets, priors, network, limits)


def random_album(seed, noise):
    """Its network, and targets that would harm most of its photos."""
    rng = np.random.default_rng(seed)
    links, palettes, _ = simulated_links(rng, album_graph(rng, COUNT, 14), noise)
    palettes = palettes * rng.uniform(0.2, 1.3, (COUNT, 1, 1)) * rng.uniform(0.6, 1, (COUNT, 1, 3))
    network = network_of(links, simulated_photos(palettes.clip(0, 255).astype(np.uint8)))
    factors = np.exp(rng.normal(0, 0.5, COUNT) + rng.normal(0, 0.15, (3, COUNT)))
    tones = factors[..., None] * splines.GRID ** rng.uniform(0.7, 1.4, (COUNT, 1))
    return rng, replace(network, has_white=np.zeros(COUNT)), splines.through(tones)


@pytest.mark.parametrize("seed", range(3))
def test_coupled_qps_match_one_dense_problem(seed):
    rng, nodes, size = np.random.default_rng(seed), 5, 3 * splines.PARAMETERS
    pairs = album_graph(rng, nodes, 7)
    roots = rng.normal(0, 0.2, (nodes, size, size))
    diagonal = roots @ roots.mT + 2 * np.eye(size)
    couplings = rng.normal(0, 0.1, (len(pairs), 3, splines.PARAMETERS, splines.PARAMETERS))
    normals, offsets = rng.normal(size=(nodes, size, 9)), rng.normal(size=(nodes, 9))
    is_held = np.arange(nodes) == 0
    found = _core.solve_coupled_qps(
        pairs, diagonal, couplings, normals.transpose(2, 0, 1), offsets, is_held, 0, 200
    )

    hessian = block_diag(*diagonal).reshape(nodes, size, nodes, size)
    for (a, b), blocks in zip(pairs, couplings, strict=True):
        hessian[a, :, b], hessian[b, :, a] = block_diag(*blocks), block_diag(*blocks).T
    hessian = hessian[1:, :, 1:].reshape(-1, (nodes - 1) * size)
    # The dual is a least-squares problem in multipliers that are not negative.
    directions = np.linalg.solve(hessian, block_diag(*normals[1:]))
    root = np.linalg.cholesky(block_diag(*normals[1:]).T @ directions)
    multipliers, _ = nnls(root.T, np.linalg.solve(root, offsets[1:].ravel()))
    assert 0 < np.count_nonzero(multipliers) < len(multipliers)
    assert not found[0].any()
    np.testing.assert_allclose(found[1:].ravel(), directions @ multipliers, atol=1e-8)


@pytest.mark.parametrize("seed", range(12))
def test_no_change_is_always_allowed_and_no_constraint_is_broken(seed):
    rng, network, targets = random_album(seed, noise=[0.5, 2, ROUGH][seed % 3])
    options = replace(DEFAULT.protection, keeps_exposure=seed % 4 == 3)
    limits = limits_of(network, [0] * (seed % 2), rng.random(COUNT), options)
    rows, least = constraints_on(targets, network, limits)

    def slack(curves):
        return (np.einsum("ikcp,cip->ik", rows, curves) - least)[~limits.pinned].min()

    assert slack(gains(np.ones((3, COUNT)))) > -1e-9
    assert limits.follows.any() or slack(targets) < -0.05
    if not options.keeps_exposure:  # which scales the targets, and so the tints that they allow
        curves = splines.evaluate(protected(targets, network, limits), splines.GRID)
        assert slack(splines.through(curves)) > -0.02  # the result is a finer spline


@pytest.mark.parametrize("seed", range(6))
def test_no_pixel_sinks_or_burns_whatever_the_target(seed):
    _, network, targets = random_album(seed, ROUGH)
    curves = Curves(protected(targets, network, limits_of(network)).swapaxes(0, 1))
    pixels = network.photos.pixels(512)
    before = pixels @ LUMA
    after = curves.on_colors(Saturation(network.saturations).on_colors(pixels)) @ LUMA
    is_still_light = (after > 0.55) & (after > 0.75 * before)
    assert np.mean((after < before - 0.08) & ~is_still_light) < 0.01
    assert np.mean((after > 0.9) & (before < 0.7)) < 0.01
    assert (after.std(axis=1) > 0.9 * np.minimum(before.std(axis=1), 0.23)).all()


def test_a_white_too_small_for_a_swatch_stays_light():
    links, photos, _ = album(noise=ROUGH)
    photos.palettes[:] //= 2
    network = network_of(links, photos)
    dull = splines.through(np.tile(np.minimum(splines.GRID, 0.35 + 0.3 * splines.GRID), (3, 30, 1)))
    whites = LUMA @ splines.evaluate(protected(dull, network, limits_of(network)), [0.95])[..., 0]
    assert whites.min() > 0.84


def test_only_an_exact_link_to_a_reference_darkens_a_photo_fully():
    factors = np.where(np.arange(30) == 3, 0.6, np.ones((3, 1)))
    for noise, expected in ((0.5, 0.6), (ROUGH, 1 - LIMITS.max_drop / MID[0])):
        links, photos, _ = album(noise=noise)
        photos.palettes[:] = photos.palettes[0]
        network = network_of(links, photos)
        curves = protected(gains(factors), network, limits_of(network, pinned=[0]))
        assert LUMA @ splines.evaluate(curves[:, 3], MID)[:, 0] == pytest.approx(
            expected * MID[0], abs=0.025
        )


def test_a_follower_of_a_brightened_leader_does_not_burn():
    links, photos, _ = album(noise=0.5)
    photos.palettes[:] = photos.palettes[:] // 2
    photos.palettes[3, :100] = 225  # a white wall that its leader does not show
    network = network_of(links, photos)
    limits = limits_of(network, leads=np.arange(30) == 0)
    assert limits.follows[3]
    curves = protected(gains(np.full((3, 30), 1.13)), network, limits)
    assert LUMA @ splines.evaluate(curves[:, 3], [225 / 255])[:, 0] < 0.96


@pytest.mark.parametrize("tint", [0.9, 1.1], ids=["magenta", "green"])
@pytest.mark.parametrize("color", [(165, 165, 165), (105, 130, 200)], ids=["screen", "sky"])
def test_white_and_sky_keep_their_hue_whatever_the_target(color, tint):
    """Both are darker than the photo's lightest colours, by which its cast is judged."""
    links, photos, _ = album(noise=ROUGH)
    photos.palettes[:, :200], photos.palettes[:, 200:] = color, (250, 235, 90)
    network = replace(network_of(links, photos), saturations=np.ones(30))
    targets = gains(np.tile([[1], [tint], [1]], 30))
    curves = Curves(protected(targets, network, limits_of(network)).swapaxes(0, 1))
    change = curves[0].on_colors(np.array([color]) / 255)[0] * 255 - color
    assert abs(change @ [-0.5, 1, -0.5]) < 5


@pytest.mark.parametrize("skin", SKINS, ids=lambda skin: str(skin[0]))
def test_no_shade_of_skin_turns_orange(skin):
    links, photos, _ = album(noise=ROUGH)
    photos.palettes[:, :20], photos.palettes[:, 20:] = skin, (60, 70, 40)
    network = replace(network_of(links, photos), saturations=np.ones(30))
    targets = gains(np.tile([[1.15], [1], [0.45]], 30))
    curves = Curves(protected(targets, network, limits_of(network)).swapaxes(0, 1))
    before, (after,) = skin / 255, curves[0].on_colors(skin[None] / 255)
    assert 1 - after[2] / after[0] < 0.62 < 1 - 0.45 * before[2] / before[0] / 1.15


@pytest.mark.parametrize("skin", SKINS[:2], ids=lambda skin: str(skin[0]))
def test_dark_skin_sinks_less_than_other_things_may(skin):
    links, photos, _ = album(noise=ROUGH)
    photos.palettes[:, :20], photos.palettes[:, 20:] = skin, (60, 110, 20)
    network = replace(network_of(links, photos), saturations=np.ones(30))
    targets = gains(np.full((3, 30), 0.5))
    curves = Curves(protected(targets, network, limits_of(network)).swapaxes(0, 1))
    (after,) = curves[0].on_colors(skin[None] / 255)
    assert (skin / 255 - after) @ LUMA < 0.035 < LIMITS.max_drop


@pytest.mark.parametrize(("overlap", "is_held"), [(0.05, True), (0.5, False)])
def test_small_links_do_not_wash_out_a_well_exposed_photo(overlap, is_held):
    links, photos, _ = album(noise=ROUGH)
    links.coverage[:] = overlap
    photos.palettes[:] = np.linspace(110, 175, photos.palettes.shape[1])[:, None]
    network = network_of(links, photos)
    curves = protected(gains(np.full((3, 30), 1.15)), network, limits_of(network))
    assert (LUMA @ splines.evaluate(curves[:, 9], [0.62])[:, 0] < 0.67) == is_held


@pytest.mark.parametrize("wall_ratio", [0.5, 1.9])
@pytest.mark.parametrize("skin", SKINS, ids=lambda skin: str(skin[0]))
def test_every_shade_of_skin_is_protected(skin, wall_ratio):
    """The other photos show the wall behind a small face much darker, or much lighter."""
    rng = np.random.default_rng(0)
    links, palettes, _ = simulated_links(rng, np.array([[0, 1], [0, 2], [1, 2]]))
    wall = rng.uniform(25, 115, (links.colors.shape[1], 1, 1))
    lights = np.array([1, wall_ratio, wall_ratio])
    seen = wall * lights[links.pairs][:, None, :, None]
    links.colors[:] = (seen + rng.normal(0, 5, links.colors.shape)).clip(0, 255)
    links.places[:] = rng.integers(2**16, size=links.places.shape)
    palettes[:] = wall[:512, 0] * lights[:, None, None]
    palettes[0, :15] = skin * rng.uniform(0.9, 1.1, (15, 1))
    solution = AlbumSolver(links, simulated_photos(palettes), DEFAULT, Workers()).solve()
    before = skin / 255
    after = solution.correction(0).on_colors(before)
    assert 0.87 * (before @ LUMA) < after @ LUMA < 0.86
    assert 1 - after[2] / after[0] > 0.7 * (1 - before[2] / before[0])


def test_a_poor_link_moves_its_photos_only_part_of_the_way():
    network = network_of(*album(noise=ROUGH)[:2])
    targets = gains(np.full((3, len(network.groups)), 1.1))

    def lifts(weight, pinned=()):
        weak = replace(network, weights=np.full(len(network.pairs), weight))
        return splines.evaluate(protected(targets, weak, limits_of(weak, pinned)), MID)[1, 1:] - MID

    assert (lifts(0.005) < lifts(1) / 3).all()
    assert (lifts(0.005, [0]) > lifts(1, [0]) / 2).all()  # a reference is followed all the same


def test_a_photo_that_lost_no_colour_gets_next_to_none_back():
    network = network_of(*album(noise=ROUGH)[:2])
    network = replace(network, saturations=np.ones(len(network.groups)))
    tones = np.tile(0.3 + 0.6 * splines.GRID, (3, len(network.groups), 1))
    tones[:, 0] = splines.GRID
    factors = least_saturations(splines.through(tones), network, limits_of(network))
    assert factors[0] < 1.06 and (factors[1:] > 1.15).all()

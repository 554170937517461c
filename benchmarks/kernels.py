"""The core against its Python twins, and the album's solver against sparse solvers."""

import time
from functools import partial

import cvxopt
import numpy as np
import piqp
from cvxopt import cholmod
from scipy import sparse

import samelight as sl
from benchmarks import problems
from benchmarks.albums import known_album
from benchmarks.data import PHOTOS, made_album
from benchmarks.measure import fastest, race, seconds, table
from benchmarks.scenes import difference, sample, view
from benchmarks.twins import album, compiled_field, goldfarb_idnani, patch_field, plain_field
from benchmarks.twins import splines as twin
from samelight import _core, kernels
from samelight._graphs import degrees
from samelight.color import splines
from samelight.consistency.backends import BACKENDS
from samelight.consistency.energy import Energy
from samelight.consistency.evidence import Evidence
from samelight.consistency.presets import DEFAULT
from samelight.consistency.prior import Sliders, prior_forms
from samelight.workers import Workers

# On a busy machine only the short runs get a core to themselves, so wall time would flatter.
cpu_seconds = partial(seconds, clock=time.process_time)


def twins():
    rng = np.random.default_rng(0)
    a, b, seeds = problems.seeded_pair()
    qp = problems.dense_qp(rng, 100, 200)
    curves, x = problems.random_spline(rng, shape=(3,)), rng.random(1_000_000)
    pairs = np.stack([x[:512], x[:512] ** 1.3 + rng.normal(0, 0.01, 512)], axis=1)
    image = rng.integers(256, size=(2000, 3000, 3), dtype=np.uint8)
    views = [view(sample("china"), zoom=zoom, size=(320, 240))[0] for zoom in (1, 1.2)]
    assert (compiled_field.nearest_patches(*views) == np.dstack(kernels.patchmatch(*views))).all()
    contests = {
        "PatchMatch over affine warps, 160 × 120": (
            lambda: _core.search_field(a, b, seeds, 3),
            lambda: patch_field.PatchField(a, b).search(seeds, 3),
        ),
        "plain PatchMatch, 320 × 240": (
            lambda: kernels.patchmatch(*views),
            lambda: plain_field.nearest_patches(*views),
        ),
        "the same, against loops that Numba compiles": (
            lambda: kernels.patchmatch(*views),
            lambda: compiled_field.nearest_patches(*views),
        ),
        "dense QP, 100 variables and 200 constraints": (
            lambda: _core.solve_qp(*qp),
            lambda: goldfarb_idnani.solve_qp(*qp),
        ),
        "a spline at a million points": (
            lambda: splines.evaluate(curves[0], x),
            lambda: twin.evaluate(curves[0], x),
        ),
        "robust pair fit, 512 samples": (
            lambda: _core.fit_difference(pairs),
            lambda: twin.fit_difference(*pairs.T),
        ),
        "curves on 6 megapixels, uint8": (
            lambda: _core.apply_correction([("curves", curves)], image),
            lambda: twin.apply_curves(curves, image),
        ),
    }
    rows = [
        race(name, cpu_seconds(ours, 20), cpu_seconds(theirs, 3))
        for name, (ours, theirs) in contests.items()
    ]
    return table(["One thread", "Core", "Twin", "Ratio"], rows)


def end_to_end():
    albums = {"a sample photo": made_album(12)}
    if PHOTOS.is_dir():
        albums["berlin_02, partly covered"] = known_album(3)

    def row(name, truths, spoiled):
        ours, twins = [], []
        fast = cpu_seconds(lambda: ours.append(sl.harmonize(spoiled, 0, jobs=1)), 3)
        slow = cpu_seconds(lambda: twins.append(album.harmonize(spoiled)), 2)
        errors = (np.mean(list(map(difference, truths, runs[0]))) for runs in (ours, twins))
        return [*race(name, fast, slow), "{:.2f}, {:.2f}".format(*errors)]

    header = ["12 views of", "samelight", "The twins", "Ratio", "ΔE from the truth of each"]
    return table(header, [row(name, *views) for name, views in albums.items()])


def album_matrices(photos=865, link_count=3482):
    """The graph, and for each channel the blocks, linear term and bounds of a simulated album."""
    rng = np.random.default_rng(0)
    links, palettes, _ = problems.simulated_links(
        rng, problems.album_graph(rng, photos, link_count)
    )
    recorded = []

    class Recorder:
        def __init__(self, *matrix):
            self.matrix = matrix

        def solve(self, *vectors):
            recorded.append((self.matrix, vectors))
            return vectors[0]

    evidence = Evidence(
        links, problems.simulated_photos(palettes), DEFAULT.uniform_share, Workers()
    )
    terms = evidence.terms(np.arange(len(links)))
    stiffness = np.maximum(1, degrees(links.pairs, links.weights, photos))[:, None, None]
    priors = stiffness * prior_forms(np.ones(photos), DEFAULT.prior, Sliders())
    Energy(terms, links.weights, priors, DEFAULT.prior, Recorder).minimise()
    return links.pairs, recorded


def whole_matrix(pairs, diagonal, off_diagonal):
    """Zeros are stored too, so that all channels have one pattern."""
    own = np.arange(len(diagonal))
    rows, columns = np.concatenate([np.c_[own, own], pairs, pairs[:, ::-1]]).T
    blocks = np.concatenate([diagonal, off_diagonal, off_diagonal.swapaxes(1, 2)])
    order = np.lexsort([columns, rows])
    starts = np.searchsorted(rows[order], np.arange(len(own) + 1))
    return sparse.bsr_matrix((blocks[order], columns[order], starts)).tocsc()


def album_qp():
    """The peers get their matrices ready made."""
    pairs, channels = album_matrices()
    matrices = [whole_matrix(pairs, *matrix) for matrix, _ in channels]
    flat = [[each.ravel() for each in vectors] for _, vectors in channels]
    triangles = [sparse.tril(each, format="coo") for each in matrices]
    triangles = [
        cvxopt.spmatrix(each.data, each.row.tolist(), each.col.tolist()) for each in triangles
    ]

    def ours():
        backend = BACKENDS["goldfarb-idnani"](865, pairs)
        return [backend(*matrix).solve(*vectors) for matrix, vectors in channels]

    def by_piqp(tolerance):
        solver, found = piqp.SparseSolver(), []
        solver.settings.eps_abs = solver.settings.eps_duality_gap_abs = tolerance
        for matrix, (linear, lower, upper) in zip(matrices, flat, strict=True):
            (solver.update if found else solver.setup)(P=matrix, c=-linear, x_l=lower, x_u=upper)
            solver.solve()
            found.append(solver.result.x.copy())
        return found

    def by_cholmod():
        factor = cholmod.symbolic(triangles[0])
        found = [cvxopt.matrix(linear) for linear, _, _ in flat]
        for triangle, x in zip(triangles, found, strict=True):
            cholmod.numeric(triangle, factor)
            cholmod.solve(factor, x)
        return found

    exact = np.array(ours())

    def gap(found):
        return abs(splines.evaluate(np.reshape(found, exact.shape) - exact, splines.GRID)).max()

    tolerance = next(each for each in 10.0 ** -np.arange(12) if gap(by_piqp(each)) < 1e-4)
    peers = {
        f"PIQP, tolerance {tolerance:.0e}": lambda: by_piqp(tolerance),
        "CHOLMOD, which ignores the bounds": by_cholmod,
    }
    best = fastest({"ours": ours} | peers, budget=0.3)
    rows = [
        [*race(name, best["ours"], best[name]), f"{gap(peer()):.0e}"]
        for name, peer in peers.items()
    ]
    return table(
        ["865 photos, 3,482 links", "samelight", "The peer", "Ratio", "Curves differ by"], rows
    )

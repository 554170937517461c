"""The core against its Python twins, and the album's solver against OSQP."""

import numpy as np

import samelight as sl
from benchmarks import problems
from benchmarks.albums import known_album, recovered
from benchmarks.measure import duration, race, seconds, table, times
from benchmarks.scenes import sample, view
from benchmarks.twins import album, goldfarb_idnani, patch_field, plain_field
from benchmarks.twins import splines as twin
from samelight import _core, kernels
from samelight._graphs import degrees
from samelight.color import splines
from samelight.consistency.backends import BACKENDS, Osqp
from samelight.consistency.energy import Energy
from samelight.consistency.evidence import Evidence
from samelight.consistency.presets import DEFAULT
from samelight.consistency.prior import Sliders, prior_forms
from samelight.workers import Workers


def twins():
    rng = np.random.default_rng(0)
    a, b, seeds = problems.seeded_pair()
    qp = problems.dense_qp(rng, 100, 200)
    curves, x = problems.random_spline(rng, shape=(3,)), rng.random(1_000_000)
    pairs = np.stack([x[:512], x[:512] ** 1.3 + rng.normal(0, 0.01, 512)], axis=1)
    image = rng.integers(256, size=(2000, 3000, 3), dtype=np.uint8)
    views = [view(sample("china"), zoom=zoom, size=(320, 240))[0] for zoom in (1, 1.2)]
    contests = {
        "PatchMatch over affine warps, 160 × 120": (
            lambda: _core.search_field(a, b, seeds, 3),
            lambda: patch_field.PatchField(a, b).search(seeds, 3),
        ),
        "plain PatchMatch, 320 × 240": (
            lambda: kernels.patchmatch(*views),
            lambda: plain_field.nearest_patches(*views),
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
        race(name, seconds(ours, 20), seconds(theirs, 3))
        for name, (ours, theirs) in contests.items()
    ]
    return table(["One thread", "Core", "Twin", "Ratio"], rows)


def end_to_end():
    truths, spoiled = known_album(3)
    rows = []
    for name, method in (
        ("samelight", lambda: sl.harmonize(spoiled, 0, jobs=1)),
        ("the twins", lambda: album.harmonize(spoiled)),
    ):
        rows.append([name, seconds(method, 2), f"{recovered(truths, method()):.2f}"])
    rows = [[name, duration(spent), times(spent, rows[0][1]), error] for name, spent, error in rows]
    return table(
        ["12 views, arrays to arrays, one thread", "Time", "Ratio", "ΔE from the truth"], rows
    )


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


def album_qp():
    pairs, channels = album_matrices()

    def ours():
        backend = BACKENDS["goldfarb-idnani"](865, pairs)
        return [backend(*matrix).solve(*vectors) for matrix, vectors in channels]

    def osqp(tolerance):
        return [Osqp(pairs, *matrix, tolerance).solve(*vectors) for matrix, vectors in channels]

    exact = splines.evaluate(ours(), splines.GRID)
    for tolerance in 10.0 ** -np.arange(3, 10):
        if (gap := abs(splines.evaluate(osqp(tolerance), splines.GRID) - exact).max()) < 1e-4:
            break
    fast, slow = seconds(ours, 10), seconds(lambda: osqp(tolerance))
    return table(
        [
            "865 photos, 3,482 links",
            "samelight",
            f"OSQP (tolerance {tolerance:.0e})",
            "Ratio",
            "Curves differ by",
        ],
        [
            [
                "three channels, set-up and solve",
                duration(fast),
                duration(slow),
                times(slow, fast),
                f"{gap:.0e}",
            ]
        ],
    )

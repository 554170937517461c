"""Inputs for the kernels on their own. Tests use these too."""

from functools import partial

import numpy as np
from scipy.io import loadmat

from benchmarks.scenes import relight, sample, view
from samelight import pipeline
from samelight.color import splines
from samelight.consistency.album_photos import AlbumPhotos
from samelight.edits.choices import Choices
from samelight.edits.edit import Edit
from samelight.linking.build import MatchGraph
from samelight.linking.links import SAMPLES, WHOLE_SIDE, Links
from samelight.photos.arrays import array_photo
from samelight.prediction.photo_features import PhotoFeatures


def prepare(image):
    return array_photo("", image).thumbnail().prepare()


def random_spline(rng, segments=5, shape=()):
    return np.concatenate(
        [rng.uniform(-0.05, 0.05, (*shape, 1)), rng.uniform(0.3, 2, (*shape, segments + 1))],
        axis=-1,
    )


def dense_qp(rng, variables, constraints):
    """G, a, C and b of a feasible problem in which many constraints bind."""
    root = rng.normal(size=(variables, variables))
    c = rng.normal(size=(variables, constraints))
    b = c.T @ rng.normal(size=variables) - rng.uniform(0, 1, constraints)
    return root @ root.T + np.eye(variables), 5 * rng.normal(size=variables), c, b


def with_rows(rng, variables):
    """The arguments of `qp.solve`, with twice as many dense rows as variables."""
    g, a, c, b = dense_qp(rng, variables, 2 * variables)
    return {"P": g, "q": -a, "A": c.T.copy(), "l": b}


def with_bounds(rng, variables):
    """Many of them bind."""
    g, a, _, _ = dense_qp(rng, variables, 1)
    limit = np.full(variables, 0.5 * np.median(abs(np.linalg.solve(g, a))))
    return {"P": g, "q": -a, "lb": -limit, "ub": limit}


def published(folder):
    """The arguments of `qp.solve`, by set and by name."""
    sets = {"Maros-Meszaros": {}}
    for path in sorted(folder.glob("maros_meszaros/*.mat")):
        data = loadmat(path)
        p, a = (np.array(data[key].toarray(), float, order="C") for key in "PA")
        q, lower, upper = (data[key].ravel().astype(float) for key in "qlu")
        lower[lower < -9e19], upper[upper > 9e19] = -np.inf, np.inf
        rows = len(a) - len(p)  # the others are the bounds
        problem = {"P": p, "q": q, "A": a[:rows], "l": lower[:rows], "u": upper[:rows]}
        if np.isfinite([lower[rows:], upper[rows:]]).any():
            problem |= {"lb": lower[rows:], "ub": upper[rows:]}
        sets["Maros-Meszaros"][path.stem] = problem
    for robot in ("LIPMWALK", "WHLIPBAL"):
        steps = sets[f"mpc, {robot}"] = {}
        for step in range(30):
            with np.load(folder / f"mpc/{robot}{step}.npz") as data:
                values = (np.ascontiguousarray(data[key]) for key in "PqGh")
                steps[f"step {step}"] = dict(zip("PqAu", values, strict=True))
    return sets


def violation(problem, x):
    values = {"b": x, "": problem["A"] @ x if "A" in problem else x[:0]}
    return max(
        np.max(sign * (each - problem.get(side + end, each)), initial=0)
        for end, each in values.items()
        for side, sign in (("l", -1), ("u", 1))
    )


def seeded_pair(seed=0):
    """Two prepared views of one photo, and seeds of which one in five is right."""
    rng = np.random.default_rng(seed)
    a = sample("china")[60:300, 100:420]
    b, _ = view(a, zoom=1.15, turn=10, bend=2, size=(320, 240))
    turn = 1.15 * np.exp(-1j * np.radians(10))
    sources, targets = rng.uniform(20, [300, 220], (2, 300, 2)) @ [1, 1j]
    targets[::5] = (160 + 120j + turn * (sources - 160 - 120j))[::5]
    points = np.stack([sources, targets, np.full(300, turn), np.full(300, 1j * turn)], axis=1)
    return (
        prepare(a),
        prepare(relight(b, -0.7)),
        np.dstack([points.real, points.imag]).astype(np.float32),
    )


def album_graph(rng, photos, links):
    """Scenes of 8 to 44 photos, mostly linked to their neighbours in time, and 2% long links."""
    scene = np.repeat(np.arange(photos), rng.integers(8, 45, photos))[:photos]
    pairs = {(index, index + 1) for index in range(photos - 1)}
    while len(pairs) < links:
        a = int(rng.integers(photos))
        is_long = rng.random() < 0.02
        b = int(rng.integers(photos)) if is_long else a + int(rng.geometric(0.12))
        if a != b and b < photos and (is_long or scene[a] == scene[b]):
            pairs.add((min(a, b), max(a, b)))
    return np.array(sorted(pairs))


def simulated_links(rng, pairs, noise=1.5):
    """The links of photos with random cameras, each photo's pixels, and each camera's curves."""
    count = pairs.max() + 1
    gains = np.exp2(rng.normal(-0.1, 0.2, (count, 1, 1)) + rng.normal(0, 0.07, (count, 3, 1)))
    cameras = splines.through(gains * splines.GRID ** rng.uniform(0.85, 1.2, (count, 1, 1)))
    pixels = sample("china").reshape(-1, 3)

    def photographed(photos, colors):
        levels = 255 * splines.evaluate(cameras[photos], colors.swapaxes(-1, -2) / 255).swapaxes(
            -1, -2
        )
        return np.rint(levels + rng.normal(0, noise, levels.shape)).clip(0, 255).astype(np.uint8)

    shared = pixels[rng.integers(len(pixels), size=(len(pairs), 1, SAMPLES))]
    coverage = np.exp(rng.uniform(np.log(0.02), np.log(0.6), (len(pairs), 1))).repeat(2, axis=1)
    colors = photographed(pairs, shared).swapaxes(1, 2).copy()
    places = rng.spawn(1)[0].integers(WHOLE_SIDE, size=(len(pairs), SAMPLES, 2, 2), dtype=np.uint16)
    origins, kinds = np.zeros((len(pairs), SAMPLES), np.uint8), np.full(len(pairs), "texture")
    links = Links(pairs, coverage, colors, places, origins, kinds)
    return (
        links,
        photographed(np.arange(count), pixels[rng.integers(len(pixels), size=(count, 512))]),
        cameras,
    )


def simulated_photos(palettes):
    return AlbumPhotos(palettes, np.zeros(len(palettes), bool), np.zeros(len(palettes)))


def simulated_solve(links, palettes):
    """`pipeline.solve` for simulated links, as a function of the choices. No pixel is ever read."""
    graph = MatchGraph(
        [PhotoFeatures(palette=each) for each in palettes],
        {},
        links,
        np.zeros(len(palettes)),
        len(links),
        0,
    )
    collection = pipeline.collect([each[None] for each in palettes])
    return partial(pipeline.solve, collection, pipeline.set_up(graph))


def share_of_edit(solve, edited, followers, choices=None):
    """How much of a change of exposure in one photo arrives at others."""
    choices, gray = choices or Choices(), np.full(3, 0.4)
    before, after = (
        np.array([photo.correction.on_colors(gray) for photo in solve(each).photos])
        for each in (choices, choices.with_edit(edited, Edit(exposure=0.7)))
    )
    change = np.log(after / before)
    return change[followers].mean() / change[edited].mean()

"""Learns eigenflows from scenes of aligned photos under different lights."""

from collections.abc import Iterable, Sequence
from itertools import permutations

import numpy as np
from numpy.linalg import norm

from samelight import _core
from samelight._types import Bytes, Floats
from samelight.constancy.disc import have_reliable_hue, to_disc
from samelight.constancy.grid import BINS, local_means
from samelight.constancy.model import FlowModel
from samelight.constancy.pictures import read_references
from samelight.errors import SamelightError, needing_photo
from samelight.linking.pair_matcher import TEXTURE_CONFIDENCE
from samelight.photos.collect import Photos, collect
from samelight.photos.collection import Collection
from samelight.photos.photo import MAX_MEGAPIXELS
from samelight.photos.thumbnail import Thumbnail, are_opaque
from samelight.workers import Workers

COMPONENTS = 12  # few enough to be fitted to the colours of one small object
_MAX_PAIRS_PER_SCENE = 400  # all those of 20 lights; they grow with the square
_PIXELS = 4000  # of each photo: about as many as the grid has nodes
_MIN_FLOW = 1e-3  # less is rounding, and no change of light
_MAX_SHIFT = 2.5  # pixels of a thumbnail, since the matcher itself errs by one or two
_MIN_MATCHED = 0.2  # of a photo; less says nothing of a shift
_MIN_EDGE_AGREEMENT = 0.35  # a correlation; low, since shadows move with the light


def color_flow(before: Floats, after: Floats) -> Floats:
    """The Gaussian-weighted mean displacement at each node of the grid, from (N, 3) colours."""
    return local_means(before, to_disc(after) - to_disc(before), np.ones(len(before)))


def principal_flows(flows: Sequence[Floats], components: int) -> Floats:
    """No mean is taken out, so that zero coefficients change nothing."""
    rows = np.reshape(flows, (len(flows), -1))
    _, sizes, directions = np.linalg.svd(rows, full_matrices=False)
    scaled = directions[:components].T * sizes[:components] / np.sqrt(len(rows))
    return np.asarray(scaled.reshape(BINS, BINS, BINS, 2, components))


def train(
    scenes: Iterable[Photos],
    *,
    components: int | None = None,
    references: Photos | None = None,
    max_megapixels: float = MAX_MEGAPIXELS,
    jobs: int | None = None,
) -> FlowModel:
    """Learns how light changes colours.

    Parameters
    ----------
    scenes : folders, or lists of files or arrays
        Each holds aligned photos of one size, under different lights.
    components : int, optional
        The number of eigenflows. By default 12, or as many as the lights allow.
    references : photos, optional
        Known objects under the wanted light, to be kept in the model.
    max_megapixels, jobs
        As for `Album`.

    Returns
    -------
    FlowModel

    Raises
    ------
    SamelightError
        If a scene is not aligned, shows no change of colour, or has too few lights.

    Examples
    --------
    >>> import samelight as sl
    >>> from samelight import constancy
    >>> photo = sl.sample_images()[1] / 255
    >>> scene = [photo, photo * [1, 0.9, 0.7], photo * [0.8, 1, 0.9]]
    >>> constancy.train([scene]).eigenflows.shape
    (16, 16, 16, 2, 2)
    """
    workers, flows, lights = Workers(jobs), [], 0
    for scene in scenes:
        pixels = _aligned_pixels(collect(scene, max_megapixels=max_megapixels), workers)
        lights += len(pixels) - 1
        pairs = np.random.default_rng(0).permutation(list(permutations(range(len(pixels)), 2)))
        for before, after in pixels[pairs[:_MAX_PAIRS_PER_SCENE]]:
            if (usable := have_reliable_hue(before, after)).any():
                flows.append(color_flow(before[usable], after[usable]))
    if not flows or abs(np.array(flows)).max() < _MIN_FLOW:
        raise SamelightError(
            "The photos show no change of colour, or are too dark or clipped to tell."
        )
    available = min(lights, len(flows))
    components = min(COMPONENTS, available) if components is None else components
    if not 1 <= components <= available:
        raise SamelightError(
            f"These lights allow 1 to {available} components, not {components}. Add more lights."
        )
    known = () if references is None else collect(references, max_megapixels=max_megapixels).photos
    return FlowModel(principal_flows(flows, components), tuple(read_references(known)))


def _aligned_pixels(collection: Collection, workers: Workers) -> Floats:
    """(photos, pixels, 3): the same places in every photo."""
    names = [str(photo.path or f"image {photo.name}") for photo in collection.photos]
    if len(names) < 2:
        raise SamelightError(f"{names[0]} is alone in its scene, which needs two lights or more.")

    def read(index: int) -> Thumbnail:
        with needing_photo(names[index]):
            return collection.photos[index].thumbnail()

    first, *others = thumbnails = workers.map(None, read, range(len(names)))
    for name, other in zip(names[1:], others, strict=True):
        if other.shape != first.shape:
            raise SamelightError(f"{name} differs in size from {names[0]}.")
        if not _are_aligned(first, other):
            raise SamelightError(
                f"{name} is not aligned with {names[0]}. Use a tripod, or align them first."
            )
    pixels = np.array([each.pixels for each in thumbnails]).reshape(len(names), -1, 4)
    pixels = pixels[:, are_opaque(pixels).all(axis=0), :3]
    chosen = np.random.default_rng(0).permutation(pixels.shape[1])[:_PIXELS]
    return np.asarray(pixels[:, chosen] / 255)


def _are_aligned(a: Thumbnail, b: Thumbnail) -> bool:
    """Their edges lie in the same places, and the matcher finds no shift between them."""
    first, second = _edges(a.pixels), _edges(b.pixels)
    if np.vdot(first, second) < _MIN_EDGE_AGREEMENT * norm(first) * norm(second):
        return False
    shape = a.pixels.shape[:2]
    flow, confidence = _core.match(a.prepare(), b.prepare()).flow(shape, shape)
    shifts = norm(flow[confidence > TEXTURE_CONFIDENCE], axis=1)
    # A chart's tiles also match their neighbours, so a quarter in place is enough.
    return len(shifts) < _MIN_MATCHED * confidence.size or bool(
        np.quantile(shifts, 0.25) < _MAX_SHIFT
    )


def _edges(thumbnail: Bytes) -> Floats:
    colors = thumbnail[..., :3].astype(np.float64)
    strength = abs(np.diff(colors, axis=0))[:, 1:] + abs(np.diff(colors, axis=1))[1:]
    edges = np.sqrt(strength.sum(axis=2))
    return np.asarray(edges - edges.sum() / max(edges.size, 1))

from collections.abc import Sequence
from enum import IntEnum
from typing import Literal, NamedTuple, TypedDict, final

import numpy as np
from numpy.typing import ArrayLike, NDArray

from samelight._types import Bytes, Flags, Floats, Floats32, Image, Indices, Signatures

def instruction_sets() -> list[str]:
    """The values that `kernels` takes on this processor. The last is the default."""

def return_freed_memory() -> None: ...
def thumbnail_bytes(image: Image, width: int, height: int, mask: Flags | None = None) -> Bytes: ...
def thumbnail(image: Image, width: int, height: int, mask: Flags | None = None) -> Floats32:
    """RGBA with white at 1. Alpha is the share of each pixel that was opaque and unmasked."""

def pack_pixels(pixels: Bytes) -> bytes:
    """Compresses (H, W, 4) without loss. See image/packing.h."""

def unpack_pixels(packed: bytes) -> Bytes: ...

@final
class CanvasImage:
    """A warped image, ready for `shared_cells`. `colors` are RGB, with any strides."""

    def __init__(self, colors: Bytes, usable: Flags) -> None: ...
    @property
    def pixels(self) -> Bytes: ...

def shared_cells(
    a: CanvasImage, b: CanvasImage, x: int, y: int, count: int
) -> tuple[Floats32, Floats32, Floats32, float]:
    """Colours, places, roughness and area: see canvas/overlap.h. (x, y) is a's corner in b."""

@final
class BlackBorder:
    """Notes the black pixels outside `usable` in a contiguous (H, W, channels) array."""

    def __init__(self, image: Image, usable: Flags) -> None: ...
    def restore(self) -> None:
        """Makes them black again."""

@final
class PrepareOptions:
    """See match/options.h. Immutable; the repr names what differs from the defaults."""

    def __init__(
        self, *, working_area: int = ..., keypoints: int = ..., keypoint_decay: float = ...
    ) -> None: ...
    def __getattr__(self, option: str) -> float: ...

@final
class MatchOptions:
    """See match/options.h. Immutable; the repr names what differs from the defaults."""

    def __init__(
        self,
        *,
        max_level_gap: int = ...,
        sweeps: int = ...,
        reject_early: bool = ...,
        min_coarse_score: float = ...,
        min_coarse_region_score: float = ...,
        min_fine_region_score: float = ...,
        min_link_score: float = ...,
        min_matched_share: float = ...,
        flat_reach: int = ...,
        subject_sweeps: int = ...,
        only_for_samples: bool = ...,
    ) -> None: ...
    def __getattr__(self, option: str) -> float: ...

def working_size(width: int, height: int, options: PrepareOptions = ...) -> list[int]:
    """The width and height at which a photo is matched."""

@final
class PreparedPhoto:
    def __init__(self, thumbnail: Floats32 | Bytes, options: PrepareOptions = ...) -> None: ...
    def keep_only_codes(self) -> None: ...
    def patch_image(self, level: int) -> Bytes: ...

def search_field(
    source: PreparedPhoto, target: PreparedPhoto, seeds: Floats32, sweeps: int
) -> Floats32:
    """PatchMatch alone, on the coarse level: each node's centre, right, down and correlation.

    A seed is its source point and then its warp, on level 0.
    """

def plain_field(a: Bytes, b: Bytes, patch_size: int, sweeps: int, seed: int) -> NDArray[np.int32]:
    """For each patch of `a`: the x and y of a like one in `b`, and their distance."""

class Origin(IntEnum):
    """How a sample was matched."""

    TEXTURE = 0  # its patches correlate
    FLAT = 1  # a plain area next to matched texture
    SUBJECT = 2  # by colour alone, on something that moved
    GIVEN = 3  # by the caller, not the matcher

@final
class MatchedPair:
    @property
    def linked(self) -> bool: ...
    @property
    def score(self) -> float: ...
    @property
    def level_scores(self) -> tuple[float, float]:
        """Coarse and fine. The fine one is 0 after an early rejection."""

    @property
    def stats(self) -> dict[str, tuple[float, int]]:
        """For each step that ran, in order: its seconds, and the seeds or nodes left after it."""

    @property
    def coverage(self) -> tuple[float, float]:
        """The mean confidence over each photo."""

    def samples(self, count: int) -> tuple[Bytes, NDArray[np.uint16], Bytes] | None:
        """The same content in the two photos: colours, places and origins.

        Colours are (count, 2, 3). Places are (count, 2, 2): the x and y in each upright photo,
        with 65535 for its whole width or height. Origins are (count,) values of `Origin`.
        """

    def flow(
        self, source_shape: Sequence[int], target_shape: Sequence[int], backward: bool = False
    ) -> tuple[Floats32, Floats32]:
        """Flow and confidence, for photos of these heights and widths."""

def locate_close_up(close_up: PreparedPhoto, wide: PreparedPhoto) -> list[float]:
    """A score, and x and y in the wide shot from 0 to 1. The close-up is of half the size."""

def match(
    a: PreparedPhoto, b: PreparedPhoto, options: MatchOptions = ..., *, kernels: str | None = None
) -> MatchedPair: ...
def evaluate_splines(splines: Floats, x: Floats) -> Floats:
    """Row by row."""

def invert_splines(splines: Floats, y: Floats) -> Floats: ...
def roughness(value: float, slope: float, bend: float) -> Floats:
    """The quadratic form value ∫f² + slope ∫f'² + bend ∫f''² of a five-segment spline."""

def fit_difference(pairs: Floats) -> Floats:
    """b - a as a spline of (a + b) / 2, fitted robustly to rows (a, b)."""

def cell_side() -> int: ...
def fit_aligned(
    source: NDArray[np.float32], reference: NDArray[np.float32]
) -> tuple[float, Floats] | None:
    """A saturation and then tone tables, from RGB samples of two images at the same places.

    Each square of `cell_side()` samples is a cell. None if no sample is finite in both.
    """

def link_terms(
    samples: Bytes, saturations: Floats, luma_only: Flags, uniform_share: float | None
) -> dict[str, Floats]:
    """The fields of a `LinkTerm` for each link and channel. Without a share, those of the paper."""

def fit_saturations(samples: Bytes, saturations: Floats) -> dict[str, Floats]:
    """A `SaturationFit` for each link."""

def calmest(colors: Image, roughness: Image, share: float) -> Indices:
    """Of samples (n, 2, 3), the share in each band of tones whose surroundings vary least."""

def measure_lights(samples: Bytes) -> dict[str, Floats]:
    """A `LinkLight` for each link."""

def varieties(colors: Bytes, knots: int) -> Floats:
    """Of each set of colours, (sets, any, 3). See color/toning.h."""

def variety_ratios(samples: Bytes, knots: int) -> Floats: ...
def field_samples(
    pairs: Indices,
    samples: Bytes,
    places: NDArray[np.uint16],
    weights: Floats,
    saturations: Floats,
    curves: Floats,
    is_gray: Flags,
    offset: float,
) -> Floats32:
    """For `fit_fields`. Each photo has a saturation before its curves, and one after them."""

def find_jpeg_marker(data: bytes | memoryview, start: int) -> int: ...
def all_finite(image: Image) -> bool: ...
def apply_correction(
    stages: Sequence[tuple[str, Floats]],
    image: Image,
    *,
    window: tuple[int, int, int, int] | None = None,
    places: Floats | None = None,
    out: Image | None = None,
    fixed_point: bool = False,
    kernels: str | None = None,
) -> Image: ...

class QpResult(NamedTuple):
    x: Floats
    status: Literal["solved", "infeasible", "not_convex", "iteration_limit", "inaccurate"]
    y: Floats
    z: Floats
    objective: float
    iterations: int
    primal_residual: float
    dual_residual: float

def solve(
    P: ArrayLike,
    q: ArrayLike,
    A: ArrayLike | None = None,
    l: ArrayLike | None = None,
    u: ArrayLike | None = None,
    lb: ArrayLike | None = None,
    ub: ArrayLike | None = None,
    *,
    tolerance: float = 0,
    max_iterations: int | None = None,
    kernels: str | None = None,
) -> QpResult: ...

class Solver:
    def __init__(
        self,
        P: ArrayLike,
        q: ArrayLike,
        A: ArrayLike | None = None,
        l: ArrayLike | None = None,
        u: ArrayLike | None = None,
        lb: ArrayLike | None = None,
        ub: ArrayLike | None = None,
        *,
        tolerance: float = 0,
        max_iterations: int | None = None,
    ) -> None: ...
    def update(
        self,
        *,
        q: ArrayLike | None = None,
        l: ArrayLike | None = None,
        u: ArrayLike | None = None,
        lb: ArrayLike | None = None,
        ub: ArrayLike | None = None,
    ) -> None: ...
    def solve(self) -> QpResult: ...

def solve_qp(
    G: ArrayLike,
    a: ArrayLike,
    C: ArrayLike | None = None,
    b: ArrayLike | None = None,
    meq: float = 0,
    factorized: bool = False,
    *,
    kernels: str | None = None,
) -> tuple[Floats, float, Floats, NDArray[np.int32], Floats, NDArray[np.int32]]:
    """Minimises x'Gx/2 - a'x subject to C'x >= b, of which the first `meq` are equalities.

    With `factorized`, G is the inverse of the upper triangular R in G = R'R. Returns x, the
    objective, the unconstrained x, the iterations and the constraints dropped, the multipliers,
    and the active constraints, counted from 1.
    """

@final
class Graph:
    def __init__(self, nodes: int, edges: Indices, max_block_products: float = 1e7) -> None: ...
    @property
    def fills_in(self) -> bool:
        """Whether conjugate gradients take the place of a factorisation."""

class _Report(TypedDict):
    bulk_rounds: int
    dual_steps: int
    kkt_residual: float

@final
class BoxQp:
    """Minimises x'Hx/2 - b'x within bounds. H has a block of up to 8 x 8 for each node and edge."""

    def __init__(
        self, graph: Graph, diagonal: Floats, off_diagonal: Floats, *, kernels: str | None = None
    ) -> None: ...
    def solve(
        self, linear: Floats, lower: Floats, upper: Floats, *, max_bulk_rounds: int = 30
    ) -> tuple[Floats, _Report]: ...

def solve_coupled_qps(
    pairs: Indices,
    diagonal: Floats,
    off_diagonal: Floats,
    normals: Floats,
    offsets: Floats,
    is_held: Flags,
    tolerance: float,
    max_sweeps: int,
) -> Floats:
    """See qp/coupled_qps.h. `normals` are (constraints, nodes, variables)."""

def fit_fields(
    pairs: Indices,
    samples: Floats32,
    stiffness: Floats,
    places: Floats32,
    lower: Floats,
    upper: Floats,
    least_slopes: Floats,
    value: tuple[float, float],
    gradient: tuple[float, float],
    level_gradient: tuple[float, float],
    outlier_scale: tuple[float, float],
    max_steepening: float,
    offset: float,
    rounds: int,
    iterations: int,
) -> Floats32:
    """See color/field_fit.h."""

def solve_laplacian(edges: Indices, weights: Floats, anchors: Floats, b: Floats) -> Floats:
    """X with (L + diag(anchors)) X = b, for the graph's Laplacian L."""

def sum_at(indices: Indices, values: Floats, count: int) -> Floats:
    """Adds up `values`, whose leading axes are those of `indices`, in `count` places."""

def connected_parts(nodes: int, edges: Indices) -> Indices: ...
def spanning_edges(nodes: int, edges: Indices) -> Flags:
    """Which edges, taken in order, join two parts that were still apart."""

@final
class Neighbours:
    """See graph/neighbours.h."""

    def __init__(self, nodes: int, edges: Indices, weights: Floats) -> None: ...
    def shared_by(self, pairs: Indices) -> Floats: ...
    def widest_paths(self, source: int) -> Floats: ...
    def local_order(self) -> Indices: ...
    def leaders(self) -> Indices: ...

@final
class Codebook:
    """See match/retrieval/signature.h."""

    def __init__(self, centres: Bytes) -> None: ...
    def signature_of(self, photo: PreparedPhoto) -> Signatures: ...

@final
class WordKernel:
    def __init__(self, signatures: Signatures, centred: bool) -> None: ...
    def compare(self, pairs: Indices) -> Floats: ...

def descriptors_of(photo: PreparedPhoto) -> Bytes: ...
def shortlist(signatures: Signatures, count: int) -> Indices: ...

"""Nothing passed from Python may crash the core. The sanitizers are the real judge of these."""

from contextlib import suppress
from functools import cache
from operator import attrgetter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from samelight import _core

REALS = st.floats(width=32) | st.floats(0, 1, width=32)

# Of a function's spoiled calls, the least share that must pass its checks and so test the core.
LEAST_ACCEPTED = 0.1
NAMES = sorted({name for name in dir(_core) if name[0] != "_"} - {"Origin", "QpResult"})
METHODS = [
    f"{name}.{method}"
    for name in NAMES
    for method, value in getattr(getattr(_core, name), "__dict__", {}).items()
    if callable(value) and not method.startswith("_")
]


@cache
def valid_arguments():
    """For each function, class and method of the core. A dict holds arguments by keyword."""
    rng = np.random.default_rng(0)
    image = rng.integers(256, size=(60, 80, 3), dtype=np.uint8)
    thumbnail = _core.thumbnail(image, 80, 60)
    photo = _core.PreparedPhoto(thumbnail)
    found = _core.match(photo, photo)
    assert found.linked
    seeds = np.float32([[[30, 30], [30, 30], [1, 0], [0, 1]]] * 2)
    centres = rng.integers(64, size=(1024, 128), dtype=np.uint8)
    codebook = _core.Codebook(centres)
    signatures = np.stack([codebook.signature_of(photo)] * 3)
    splines, levels = rng.uniform(0.5, 1, (3, 7)), rng.random((3, 4))
    samples, saturations = rng.integers(256, size=(2, 9, 2, 3), dtype=np.uint8), np.ones((2, 2))
    edges, weights = np.array([[0, 1], [1, 2]]), np.ones(2)
    graph, neighbours = _core.Graph(3, edges), _core.Neighbours(3, edges, weights)
    blocks = np.tile(np.eye(2), (3, 1, 1)), np.full((2, 2, 2), 0.1)
    ones = np.ones((3, 2))
    dense = [np.eye(5) + 0.1, rng.normal(size=5), rng.normal(size=(7, 5))]
    dense += [np.full(size, limit) for size in (7, 5) for limit in (-0.2, 0.3)]
    coupled = np.tile(np.eye(21), (3, 1, 1)), np.full((2, 3, 7, 7), 0.01), rng.random((2, 3, 21))
    places, bounds = rng.random((2, 9, 11), np.float32), np.full((3, 3, 3), 0.3)
    grids = (
        np.ones(3),
        np.ones((3, 3, 3, 2), np.float32),
        -bounds,
        bounds,
        ones / 2,
        *[(0.1, 0.1)] * 4,
    )
    points, curves = np.full((2, 9, 2, 2), 999, np.uint16), np.stack([splines] * 3)
    usable, rgba = image[..., 0] > 2, image.reshape(60, 60, 4)
    on_canvas = _core.CanvasImage(image, usable)
    return {
        "CanvasImage": [image, usable],
        "shared_cells": [on_canvas, on_canvas, 20, -3, 50],
        "BlackBorder": [image // 200, usable],
        "BlackBorder.restore": [_core.BlackBorder(image // 200, usable)],
        "calmest": [samples[0] / 255, rng.random(9), 0.5],
        "instruction_sets": [],
        "return_freed_memory": [],
        "thumbnail": [image, 8, 6, image[..., 0] > 0],
        "thumbnail_bytes": [image, 8, 6, image[..., 0] > 0],
        "find_jpeg_marker": [b"\xff\x00\xff\xd9", 1],
        "PrepareOptions": {"working_area": 9000, "keypoints": 50, "keypoint_decay": 0.5},
        "MatchOptions": {"sweeps": 2, "max_level_gap": 2, "flat_reach": 2, "min_link_score": 3.0},
        "working_size": [80, 60, _core.PrepareOptions()],
        "PreparedPhoto": [thumbnail, _core.PrepareOptions()],
        "PreparedPhoto.keep_only_codes": [_core.PreparedPhoto(thumbnail)],
        "PreparedPhoto.patch_image": [photo, 2],
        "match": [photo, photo, _core.MatchOptions()],
        "locate_close_up": [photo, photo],
        "MatchedPair.samples": [found, 8],
        "MatchedPair.flow": [found, (6, 8), (6, 8), True],
        "search_field": [photo, photo, seeds, 2],
        "plain_field": [image[:9, :9], image[:12, :12], 3, 2, 0],
        "descriptors_of": [photo],
        "Codebook": [centres],
        "Codebook.signature_of": [codebook, photo],
        "WordKernel": [signatures, True],
        "WordKernel.compare": [_core.WordKernel(signatures, True), edges],
        "shortlist": [signatures, 2],
        "evaluate_splines": [splines, levels],
        "invert_splines": [splines, levels],
        "roughness": [1.0, 1.0, 1.0],
        "fit_difference": [rng.random((9, 2))],
        "all_finite": [image / 255],
        "cell_side": [],
        "fit_aligned": list(rng.random((2, 8, 12, 3), np.float32)),
        "apply_correction": [[("curves", splines)], image],
        "link_terms": [samples, saturations, np.array([True, False]), 0.2],
        "fit_saturations": [samples, saturations],
        "measure_lights": [samples],
        "varieties": [samples[:, :, 0], 5],
        "variety_ratios": [samples, 5],
        "field_samples": [edges, samples, points, weights, ones, curves, np.arange(3) < 1, 0.04],
        "pack_pixels": [rgba],
        "unpack_pixels": [_core.pack_pixels(rgba)],
        "sum_at": [edges, saturations, 3],
        "solve_qp": [np.eye(3), np.ones(3), rng.random((3, 2)), weights, 1, False],
        "Graph": [3, edges, 1e7],
        "BoxQp": [graph, *blocks],
        "BoxQp.solve": [_core.BoxQp(graph, *blocks), ones, -ones, ones],
        "solve": dense,
        "Solver": dense,
        "Solver.update": [_core.Solver(*dense)],
        "Solver.solve": [_core.Solver(*dense)],
        "solve_coupled_qps": [edges, *coupled, ones, np.array([True, False, False]), 1e-3, 5],
        "fit_fields": [edges, places, *grids, 0.2, 0.04, 2, 3],
        "solve_laplacian": [edges, weights, np.ones(3), ones],
        "connected_parts": [3, edges],
        "spanning_edges": [3, edges],
        "Neighbours": [3, edges, weights],
        "Neighbours.shared_by": [neighbours, edges],
        "Neighbours.widest_paths": [neighbours, 1],
        "Neighbours.local_order": [neighbours],
        "Neighbours.leaders": [neighbours],
    }


def spoiled(value):
    """Values that are like this one, but wrong or extreme in one way."""
    if isinstance(value, np.ndarray):
        yield from (value[:0], value[:1], value[1:], value[..., :1], value[::-1], value.T)
        yield from (value[None], value[0], value.astype(np.float16 if value.max() < 1e4 else bool))
        for extreme in extremes(value.dtype):
            yield np.full_like(value, extreme)
            one = value.copy()
            one.flat[-1] = extreme
            yield one
    elif isinstance(value, list | tuple):
        yield value[1:]
        for index, each in enumerate(value):
            for other in spoiled(each):
                yield (*value[:index], other, *value[index + 1 :])
    elif isinstance(value, int):
        yield from (-1, 0, 1, value + 1, 100, 2**70)
    elif isinstance(value, float):
        yield from extremes(np.dtype(float))
    yield None


def extremes(dtype):
    if dtype.kind == "f":
        return [0, -1, np.finfo(dtype).tiny, np.finfo(dtype).max, np.inf, np.nan]
    return [False, True] if dtype.kind == "b" else [0, np.iinfo(dtype).min, np.iinfo(dtype).max]


def call(name, arguments):
    """Calls it. If that makes an object, uses the object too: damage may only show then."""
    function, valid = attrgetter(name)(_core), valid_arguments()
    if isinstance(valid[name], dict):
        options = function(**dict(zip(valid[name], arguments, strict=True)))
        user = {"PrepareOptions": "PreparedPhoto", "MatchOptions": "match"}[name]
        return call(user, [*valid[user][:-1], options])
    result = function(*arguments)
    for method in METHODS:
        if method.startswith(f"{type(result).__name__}."):
            with suppress(ValueError):
                call(method, [result, *valid[method][1:]])
    return result


# MatchedPair has no constructor. Anything newly bound fails here until it has valid arguments.
@pytest.mark.parametrize("name", sorted({*NAMES, *METHODS} - {"MatchedPair"}))
def test_one_spoiled_argument_gives_a_result_or_a_clean_error(name):
    valid = valid_arguments()[name]
    valid = list(valid.values()) if isinstance(valid, dict) else valid
    call(name, valid)
    tried = accepted = 0
    # A method's own object is not one of its arguments.
    for index, value in list(enumerate(valid))[name in METHODS :]:
        for other in spoiled(value):
            tried += other is not None  # which no function with a typed argument can accept
            with suppress(ValueError, TypeError):
                call(name, [*valid[:index], other, *valid[index + 1 :]])
                accepted += 1
    assert accepted >= LEAST_ACCEPTED * tried


@pytest.mark.parametrize("name", METHODS)
def test_a_method_refuses_none_as_its_object(name):
    with pytest.raises(TypeError):
        attrgetter(name)(_core)(None, *valid_arguments()[name][1:])


@given(
    st.tuples(*[st.sampled_from([1, 2, 3, 9, 14, 20, 70])] * 2),
    arrays(np.float32, (3, 3, 4), elements=REALS),
)
def test_thumbnails_of_any_size_and_content_can_be_matched(shape, tiles):
    noise = np.random.default_rng(0).random((*shape, 4), np.float32) + np.float32([0, 0, 0, 1])
    odd = np.resize(tiles, (*shape, 4))
    for images in ((noise, noise), (odd, noise), (odd, odd)):
        found = _core.match(
            *map(_core.PreparedPhoto, images), _core.MatchOptions(reject_early=False)
        )
        flow, confidence = found.flow((5, 7), (3, 2))
        assert (np.isnan(flow[..., 0]) == (confidence == 0)).all()
        assert found.linked or found.samples(8) is None


@given(
    arrays(np.float32, (3, 5, 3), elements=REALS),
    arrays(np.float64, (3, 7), elements=st.floats(allow_nan=False, allow_infinity=False)),
)
def test_any_values_can_be_corrected(image, curves):
    grid = np.ones((3, 3, 3, 3))
    stages = [
        ("curves", curves),
        ("saturation", np.array(2.0)),
        ("matrix", curves[:, :3]),
        ("gain_field", grid),
        ("table", grid),
    ]
    for kernels in _core.instruction_sets():
        for each in (image, np.full((20, 20, 3), 200, np.uint8)):
            assert _core.apply_correction(stages, each, kernels=kernels).shape == each.shape


@given(arrays(np.uint8, (2, 6, 2, 3), elements=st.sampled_from([0, 1, 2, 128, 252, 255])))
def test_degenerate_samples_give_finite_fits(samples):
    ones = np.ones((2, 2))
    fits = [_core.link_terms(samples, ones, np.array([True, False]), s) for s in (0.2, None)]
    for fit in (*fits, _core.fit_saturations(samples, ones), _core.measure_lights(samples)):
        assert all(np.isfinite(values).all() for values in fit.values())


def test_unaligned_and_read_only_images_are_safe():
    image = np.frombuffer(bytes(range(49)), np.uint16, offset=1).reshape(2, 4, 3)
    stages = [("saturation", np.array(1.0))]
    np.testing.assert_array_equal(_core.apply_correction(stages, image), image)
    for out in (image, image.copy()[:1], image.astype(">u2"), image.astype("f2")):
        with pytest.raises(ValueError, match="out must"):
            _core.apply_correction(stages, image, out=out)

"""Nothing passed from Python may crash the core. The sanitizers are the real judge of these."""

from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from samelight import _core

REALS = st.floats(width=32) | st.floats(0, 1, width=32)
ANY_ARRAY = arrays(
    st.sampled_from([np.uint8, np.uint16, np.int64, np.float32, np.float64, np.bool_]),
    array_shapes(min_dims=0, max_dims=4, min_side=0, max_side=4),
)
ANYTHING = (
    ANY_ARRAY | st.integers(-3, 8) | st.floats() | st.none() | st.lists(ANY_ARRAY, max_size=2)
)
ARITIES = {
    "thumbnail": 4, "working_size": 2, "PreparedPhoto": 1, "match": 2, "search_field": 4,
    "evaluate_splines": 2, "invert_splines": 2, "fit_difference": 1, "link_terms": 4,
    "fit_saturations": 2, "measure_lights": 1, "apply_correction": 2, "solve_qp": 6,
    "plain_field": 5,
    "Graph": 2, "BoxQp": 3, "solve_laplacian": 4, "connected_parts": 2, "spanning_edges": 2,
}  # fmt: skip


@pytest.mark.parametrize("name", ARITIES)
@given(data=st.data())
def test_any_arguments_give_a_result_or_a_clean_error(name, data):
    arguments = [data.draw(ANYTHING) for _ in range(ARITIES[name])]
    with suppress(ValueError, TypeError):
        assert getattr(_core, name)(*arguments) is not None


@given(
    st.tuples(*[st.sampled_from([1, 2, 3, 9, 14, 20, 70])] * 2),
    arrays(np.float32, (3, 3, 4), elements=REALS),
)
def test_thumbnails_of_any_size_and_content_can_be_matched(shape, tiles):
    noise = np.random.default_rng(0).random((*shape, 4), np.float32) + np.float32([0, 0, 0, 1])
    odd = np.resize(tiles, (*shape, 4))
    for images in ((noise, noise), (odd, noise), (odd, odd)):
        found = _core.match(*map(_core.PreparedPhoto, images), reject_early=False)
        flow, confidence = found.flow((5, 7), (3, 2))
        assert (np.isnan(flow[..., 0]) == (confidence == 0)).all()
        assert found.linked or found.samples(8) is None


@given(
    arrays(np.float32, (3, 5, 3), elements=REALS),
    arrays(np.float64, (3, 7), elements=st.floats(allow_nan=False, allow_infinity=False)),
)
def test_any_values_can_be_corrected(image, curves):
    stages = [curves, np.array(2.0), np.ones((3, 3, 3, 3))]
    for kernels in _core.instruction_sets():
        for each in (image, np.full((20, 20, 3), 200, np.uint8)):
            assert _core.apply_correction(stages, each, kernels=kernels).shape == each.shape


@given(arrays(np.uint8, (2, 6, 2, 3), elements=st.sampled_from([0, 1, 2, 128, 252, 255])))
def test_degenerate_samples_give_finite_fits(samples):
    ones = np.ones((2, 2))
    for share in (0.2, None):
        assert np.isfinite(_core.link_terms(samples, ones, np.array([True, False]), share)).all()
    assert np.isfinite(_core.fit_saturations(samples, ones)).all()
    assert np.isfinite(_core.measure_lights(samples)).all()


def test_unaligned_and_read_only_images_are_safe():
    image = np.frombuffer(bytes(range(49)), np.uint16, offset=1).reshape(2, 4, 3)
    np.testing.assert_array_equal(
        _core.apply_correction([np.array(1.0)], image, in_place=True), image
    )

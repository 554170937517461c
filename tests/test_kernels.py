import pickle
import subprocess
import sys
import tracemalloc
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import samelight as sl
from benchmarks.scenes import relight, sample
from benchmarks.twins.plain_field import nearest_patches
from samelight import kernels


@pytest.mark.parametrize(("channels", "size"), [(1, 1), (1, 7), (3, 7), (3, 11), (4, 8)])
def test_the_plain_field_equals_the_twin(channels, size):
    rng = np.random.default_rng(size)
    a, b = (
        rng.integers(256, size=(*shape, channels), dtype=np.uint8) for shape in ((19, 24), (27, 13))
    )
    images = (a[..., 0], b[..., 0]) if channels == 1 else (a, b)
    field = kernels.patchmatch(*images, patch_size=size, sweeps=3, seed=5)
    np.testing.assert_array_equal(np.dstack(field), nearest_patches(a, b, size, 3, 5))


def test_the_plain_field_comes_close_to_an_exhaustive_search():
    a, b = sample("china")[200:240, 150:190], relight(sample("china")[190:240, 160:205], 0.1)
    first, second = (
        sliding_window_view(each.astype(float), (7, 7, 3)).reshape(-1, 147) for each in (a, b)
    )
    distances = (first**2).sum(1)[:, None] + (second**2).sum(1) - 2 * first @ second.T
    field = kernels.patchmatch(a, b)
    found = distances[np.arange(len(first)), field.positions.reshape(-1, 2) @ [1, 39]]
    np.testing.assert_array_equal(found, field.distances.ravel())
    assert found.mean() < 1.15 * distances.min(axis=1).mean()
    np.testing.assert_array_equal(kernels.patchmatch(a / 255, b / 255).positions, field.positions)
    with pytest.raises(ValueError, match="smaller than a patch"):
        kernels.patchmatch(a[:5], b)


def test_curves_are_fitted_despite_outliers_and_applied():
    rng, true = np.random.default_rng(0), sample("china")
    spoiled = relight(true, [-0.8, -0.5, -0.2])
    x, y = (each.reshape(-1, 3)[::97].copy() for each in (spoiled, true))
    y[::5] = rng.integers(256, size=y[::5].shape)
    curves = kernels.fit_curve(x, y)
    assert abs(kernels.apply_curves(curves, spoiled).astype(int) - true).mean() < 1
    red = kernels.evaluate_curve(
        kernels.fit_curve(x[:, 0] / 255, y[:, 0] / 255), spoiled[..., 0] / 255
    )
    np.testing.assert_allclose(
        kernels.apply_curves(curves[0], spoiled[..., 0] / 255), red, atol=1e-5
    )
    with pytest.raises(TypeError, match="uint8"):
        kernels.fit_curve([1, 2], [3, 4])


def test_a_prepared_photo_gives_the_same_match_also_in_another_process(views):
    a, b = views[1][:2]
    expected = sl.match(a, b)
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        found = pool.submit(sl.match, sl.prepare(a), sl.prepare(b)).result()
    assert found.linked
    assert found.coverage == expected.coverage
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(found)).flow, expected.flow)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
def test_contiguous_arrays_are_not_copied(dtype):
    image = np.ones((2000, 3000, 3), dtype)
    for work, outputs in ((sl.prepare, 0), (lambda each: kernels.apply_curves([0, 1, 2], each), 1)):
        tracemalloc.start()
        work(image)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < (outputs + 0.5) * image.nbytes


def test_importing_loads_no_heavy_library():
    code = (
        "import sys, numpy; before = set(sys.modules); import samelight.compat, samelight.kernels\n"
        "samelight.harmonize\n"
        "new = {name.partition('.')[0] for name in set(sys.modules) - before}\n"
        "print(*new - sys.stdlib_module_names)"
    )
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert {name for name in loaded.stdout.split() if name[0] != "_"} <= {
        "samelight",
        "numpy",
        "platformdirs",
        "msgspec",
        "typing_extensions",  # msgspec loads it if it is installed
    }
    assert all(getattr(sl, name) for name in sl.__all__)

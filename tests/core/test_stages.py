"""What every kind of stage must do. A new kind needs an example here, and a twin."""

import io
import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files

import numpy as np
import PIL.Image
import PIL.ImageOps
import pytest
import pyvips

from benchmarks.problems import random_spline
from benchmarks.twins.stages import apply_stages, matrix
from samelight import _core
from samelight.color.correction import Correction
from samelight.color.spaces import from_linear, to_linear
from samelight.color.stages import KINDS, GainField, color_grid
from samelight.photos import icc
from samelight.photos.files import FilePhoto
from tests.editor.conftest import browser, chromium  # noqa: F401

EXAMPLES = {
    "curves": lambda rng: random_spline(rng, 5, (3,)),
    "saturation": lambda rng: np.array(rng.uniform(1.1, 1.4)),
    "matrix": lambda rng: 0.8 * np.eye(3) + rng.uniform(0, 0.1, (3, 3)),
    "table": lambda rng: (
        np.rint(
            65535 * (0.8 * color_grid(np.linspace(0, 1, 4)) + rng.uniform(0, 0.15, (4, 4, 4, 3)))
        )
        / 65535
    ),
    "gain_field": lambda rng: rng.uniform(0.7, 1.3, (3, 4, 5, 3)),
    "hue_table": lambda rng: rng.uniform(-0.1, 0.1, (7, 3, 2, 3)),
}
ORIENTATION = 274


def example(kind, seed=0):
    return KINDS[kind](EXAMPLES[kind](np.random.default_rng(seed)))


@pytest.fixture(params=KINDS)
def stage(request):
    return example(request.param)


def noise(*shape):
    return np.random.default_rng(1).random(shape)


def places_of(height, width):
    return (np.indices((height, width))[::-1].transpose(1, 2, 0) + 0.5) / [width, height]


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32, np.float64])
@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_every_instruction_set_gives_the_same_bits_and_equals_the_twin(stage, dtype, channels):
    is_float = np.dtype(dtype).kind == "f"
    white = 1 if is_float else np.iinfo(dtype).max
    values = 1.6 * noise(9, 301, channels) - 0.3
    image = (values if is_float else white * values.clip(0, 1)).astype(dtype)
    colors = image[..., [0, 0, 0] if channels < 3 else [0, 1, 2]].astype(float) / white
    exact = apply_stages([stage], colors)
    exact = exact @ [[0.299], [0.587], [0.114]] if channels < 3 else exact
    first, *others = (
        _core.apply_correction([stage.to_core()], image, kernels=name)
        for name in _core.instruction_sets()
    )
    assert all((other == first).all() for other in others)
    error = abs(first[..., : exact.shape[2]] - white * (exact if is_float else exact.clip(0, 1)))
    # Saturation on bytes is worked out to a 16th of a level.
    assert error.max() < (1e-5 if is_float else 0.6)
    assert channels % 2 or (first[..., -1] == image[..., -1]).all()


@pytest.mark.parametrize("primaries", [icc.P3_PRIMARIES, icc.ADOBE_PRIMARIES])
def test_bytes_go_through_a_wide_gamut_as_exact_numbers_do(stage, primaries):
    into = np.linalg.solve(icc.xyz_from_rgb(icc.SRGB_PRIMARIES), icc.xyz_from_rgb(primaries))
    into, back = KINDS["matrix"](into), KINDS["matrix"](np.linalg.inv(into))
    image = np.uint8(color_grid(np.r_[0:24:2, 24:256:11])).reshape(34, -1, 3)
    np.testing.assert_array_equal(Correction((into, back)).apply(image), image)
    stages = [each.to_core() for each in (into, stage, back)]
    first, *others = (
        _core.apply_correction(stages, image, kernels=name) for name in _core.instruction_sets()
    )
    assert all((other == first).all() for other in others)
    exact = apply_stages([into, stage, back], image / 255).clip(0, 1)
    assert abs(first - 255 * exact).max() < 1


def test_it_is_stored_exactly(stage):
    correction, image = Correction((stage,)), noise(20, 30, 3)
    stored = Correction.from_json(json.loads(json.dumps(correction.to_json())))
    np.testing.assert_array_equal(stored.apply(image), correction.apply(image))
    assert stored.format_version == (1 if stage.kind in ("curves", "saturation", "table") else 2)


def test_weakening_goes_part_of_the_way(stage):
    image = noise(20, 30, 3)
    none, half, whole = (Correction((stage.weakened(k),)).apply(image) for k in (0, 0.5, 1))
    np.testing.assert_allclose(none, image, atol=1e-5)
    np.testing.assert_array_equal(whole, Correction((stage,)).apply(image))
    scale = to_linear if stage.kind == "matrix" else np.asarray
    np.testing.assert_allclose(scale(half), (scale(image) + scale(whole)) / 2, atol=2e-4)


@pytest.mark.parametrize("kind", KINDS)
def test_a_batch_is_each_photos_own_stage(kind):
    singles, colors = [example(kind, seed) for seed in range(3)], noise(3, 40, 3)
    batch = KINDS[kind](np.array([each.values for each in singles]))
    expected = [Correction((one,)).on_colors(own) for one, own in zip(singles, colors, strict=True)]
    np.testing.assert_allclose(batch.on_colors(colors), expected, atol=1e-5)
    weaker = batch.weakened([1e-3, 0.5, 1])
    assert weaker.in_effect().tolist() == [False, True, True]
    np.testing.assert_array_equal(weaker[1].values, singles[1].weakened(0.5).values)


def test_samples_windows_and_other_sizes_agree_with_the_whole(stage):
    correction, image = Correction((stage,)), noise(30, 330, 3)
    whole = correction.apply(image)
    np.testing.assert_array_equal(correction.at(image, places_of(30, 330)), whole)
    window = correction.apply(image[7:20, 31:], window=(31, 7, 330, 30))
    np.testing.assert_array_equal(window, whole[7:20, 31:])
    # The middle of each three pixels lies where the one pixel of a smaller rendition does.
    np.testing.assert_allclose(correction.apply(image[1::3, 1::3]), whole[1::3, 1::3], atol=1e-6)


def test_no_data_is_passed_over(stage):
    image = noise(8, 9, 3)
    expected = Correction((stage,)).apply(image)
    image[2, 3, 0], image[4, 5, 1] = np.nan, np.inf
    expected[[2, 4], [3, 5]] = image[[2, 4], [3, 5]]
    np.testing.assert_array_equal(Correction((stage,)).apply(image), expected)


def shown(data):
    with PIL.Image.open(io.BytesIO(data)) as image:
        return np.asarray(PIL.ImageOps.exif_transpose(image)) / 255


def exif_with(orientation):
    exif = PIL.Image.Exif()
    exif[ORIENTATION] = orientation
    return exif


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("suffix", ["png", "tif", "webp"])
def test_a_file_is_corrected_as_it_is_shown(stage, orientation, suffix, tmp_path):
    path, picture = tmp_path / f"a.{suffix}", np.uint8(255 * noise(20, 30, 3))
    PIL.Image.fromarray(picture).save(path, exif=exif_with(orientation), lossless=True)
    expected = apply_stages([stage], shown(path.read_bytes())).clip(0, 1)
    copy, _ = FilePhoto("", path).render(Correction((stage,)))
    assert abs(shown(copy) - expected).max() < 0.6 / 255


@pytest.mark.parametrize(("first", "second"), [(6, 6), (8, 3), (6, None)])
def test_each_view_of_a_stereo_pair_is_corrected_as_it_is_shown(first, second, tmp_path):
    views = [PIL.Image.new("RGB", size, (120, 130, 140)) for size in ((96, 64), (48, 32))]
    views[1].encoderinfo = {"exif": exif_with(second) if second else b""}
    path = tmp_path / "a.mpo"
    views[0].save(path, save_all=True, append_images=views[1:], exif=exif_with(first), quality=99)
    data = bytearray(path.read_bytes())
    first_size = data.index(b"\xff\xd9\xff\xd8") + 2
    first_row = data.index(b"\0\0\3\0" + first_size.to_bytes(4, "little"))
    data[first_row + 16 : first_row + 20] = b"\2\0\2\0"  # marks the second image as a stereo view
    path.write_bytes(data)
    field = GainField(np.reshape([0.6, 0.9, 1.2, 1.5], (2, 2, 1, 1)).repeat(3, axis=3))
    copy, _ = FilePhoto("", path).render(Correction((field,)))
    for view, orientation in enumerate([first, second or first]):
        with PIL.Image.open(io.BytesIO(copy)) as image:
            image.seek(view)
            found = np.rot90(image, {3: 2, 6: 3, 8: 1}[orientation]) / 255
        expected = apply_stages([field], np.broadcast_to([120, 130, 140], found.shape) / 255)
        assert abs(found - expected).max() < 4 / 255


SPACES = {
    "p3": (icc.P3_PRIMARIES, None),
    "adobe": (icc.ADOBE_PRIMARIES, 563 / 256),
    "linear": (icc.P3_PRIMARIES, 1.0),
}


def through_file(space, device, stages, folder):
    """16-bit numbers in a file with that profile, after the stages."""
    image = pyvips.Image.new_from_array(
        np.uint16(np.rint(65535 * device)), interpretation="rgb16"
    ).copy()
    image.set_type(
        pyvips.GValue.blob_type, "icc-profile-data", icc.matrix_profile(space, *SPACES[space])
    )
    image.pngsave(folder / "a.png")
    copy, _ = FilePhoto("", folder / "a.png").render(Correction(stages))
    return pyvips.Image.new_from_buffer(copy, "").numpy() / 65535


@pytest.mark.parametrize("space", SPACES)
def test_it_means_the_same_in_any_profile_and_clips_no_wide_gamut(stage, space, tmp_path):
    primaries, gamma = SPACES[space]
    to_srgb = np.linalg.solve(icc.xyz_from_rgb(icc.SRGB_PRIMARIES), icc.xyz_from_rgb(primaries))
    own = noise(40, 50, 3)  # with the sRGB curve, on the profile's primaries
    own[0, :3] = np.eye(3)
    found = through_file(space, to_linear(own) ** (1 / gamma) if gamma else own, (stage,), tmp_path)
    expected = matrix(np.linalg.inv(to_srgb), apply_stages([stage], matrix(to_srgb, own)))
    errors = 255 * abs((from_linear(found**gamma) if gamma else found) - expected.clip(0, 1))
    assert errors.mean() < 0.1
    # A table misses most where colours meet the edge of the gamut.
    assert np.percentile(errors, 99) < 1.5
    assert stage.is_pointwise or errors.max() < 1


@pytest.mark.parametrize("space", SPACES)
def test_a_neutral_field_keeps_a_black_and_white_file_neutral(space, tmp_path):
    field = GainField(0.7 + 0.6 * noise(3, 4, 5, 1).repeat(3, axis=3))
    found = through_file(space, noise(40, 50, 1).repeat(3, axis=2), (field,), tmp_path)
    assert not np.ptp(found, axis=2).any()


DRAW = """async ([stages, pixels, width]) => {
  const { renderer } = await import("./renderer.js");
  const bitmap = await createImageBitmap(new ImageData(Uint8ClampedArray.from(pixels), width));
  const [picture, canvas] = [renderer().upload(bitmap), document.createElement("canvas")];
  renderer().draw(canvas, picture, stages);
  const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
  copy.drawImage(canvas, 0, 0);
  return [...copy.getImageData(0, 0, canvas.width, canvas.height).data];
}"""


@pytest.fixture
def page(browser):  # noqa: F811
    """A page beside the editor's scripts, on a server of the test's own."""

    class Scripts(SimpleHTTPRequestHandler):
        def guess_type(self, path):
            return "text/javascript"

    handler = partial(Scripts, directory=files("samelight.editor") / "static")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        page = browser.new_page()
        page.goto(f"http://127.0.0.1:{server.server_port}/stages.js")
        yield page
        server.shutdown()


def test_the_shader_equals_the_twin(page):
    image = np.uint8(256 * noise(20, 30, 4))
    image[0, :8, :3], image[..., 3] = 255 * np.indices((2, 2, 2)).reshape(3, -1).T, 255
    for kinds in [*([kind] for kind in KINDS), ["saturation", *KINDS], []]:
        stages = [
            {"kind": each.kind, "shape": each.values.shape, "values": each.values.ravel().tolist()}
            for each in map(example, kinds)
        ]
        drawn = page.evaluate(DRAW, [stages, image.ravel().tolist(), 30])
        expected = 255 * apply_stages(map(example, kinds), image[..., :3] / 255).clip(0, 1)
        assert abs(np.reshape(drawn, image.shape)[..., :3] - expected).max() < 0.6, kinds


@pytest.mark.parametrize("shape", [(1, 1, 1), (1, 5, 1), (4, 1, 2), (40, 40, 32)])
def test_a_field_may_have_one_node_on_an_axis_or_more_nodes_than_pixels(shape):
    field, image = GainField(0.5 + noise(*shape, 3)), noise(7, 11, 3)
    found = Correction((field,)).apply(image)
    np.testing.assert_allclose(found, apply_stages([field], image), atol=1e-5)


def test_colours_without_places_take_the_mean_over_the_photo():
    correction, color = Correction((example("gain_field"),)), np.array([0.2, 0.5, 0.7])
    everywhere = correction.apply(np.broadcast_to(color, (60, 60, 3)))
    np.testing.assert_allclose(correction.on_colors(color), everywhere.mean(axis=(0, 1)), atol=2e-4)


def test_a_stage_is_known_by_its_tag_and_not_by_its_shape():
    color = np.array([[[0.2, 0.5, 0.8]]])
    np.testing.assert_allclose(_core.apply_correction([("matrix", np.eye(3))], color), color, 1e-5)
    for kind in ("saturation", "table", "gain_field", "hue_table", "unheard of"):
        with pytest.raises(ValueError, match=r"must have|no stage"):
            _core.apply_correction([(kind, np.eye(3))], color)


@pytest.mark.parametrize(
    "shape", [[0, 4, 5], [3, 4], [-1, 4, 5], [1, 1, 60], [10**9] * 3, [3, 4, 6]]
)
def test_a_stored_field_of_a_wrong_shape_is_damage(shape):
    with pytest.raises(ValueError, match=r"gain field has|reshape"):
        Correction.from_json([example("gain_field").to_json() | {"shape": shape}])

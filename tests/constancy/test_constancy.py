import colorsys

import numpy as np
import pytest

import samelight as sl
from benchmarks.scenes import sample, view
from samelight import constancy
from samelight.color.spaces import from_linear, to_linear
from samelight.constancy.disc import from_disc, have_reliable_hue, to_disc
from samelight.constancy.estimation import m_estimate
from samelight.constancy.training import color_flow
from samelight.photos.thumbnail import to_bytes
from tests.helpers import contents, outcomes, read_image, refused, run, write_image

SCENE = (sample("astronaut") * 0.9).astype(np.uint8)


def under_lamp(image, warmth, tint=0.0):
    """A change of light that crosses channels."""
    sensors = np.array([[0.7, 0.25, 0.05], [0.15, 0.7, 0.15], [0.03, 0.2, 0.77]])
    change = np.linalg.solve(sensors, np.exp2([[warmth], [tint], [-warmth]]) * sensors)
    return to_bytes(from_linear(to_linear(image / 255) @ change.T / change.sum(axis=1).max()))


def hue_error(a, b):
    a, b = a / 255, b / 255
    return np.linalg.norm(to_disc(a) - to_disc(b), axis=2)[have_reliable_hue(a, b)].mean()


def test_the_disc_is_hsv_and_inverts():
    colors = np.random.default_rng(0).random((200, 3))
    hue, saturation, value = np.transpose([colorsys.rgb_to_hsv(*color) for color in colors])
    np.testing.assert_allclose(
        to_disc(colors) @ [1, 1j], saturation * np.exp(2j * np.pi * hue), atol=1e-9
    )
    np.testing.assert_allclose(from_disc(to_disc(colors), value), colors, atol=1e-9)


def test_a_flow_is_the_kernel_weighted_mean_displacement():
    before, after = np.random.default_rng(0).random((2, 50, 3))
    weights = np.exp(-0.5 * ((before * 15 - [3, 7, 11]) ** 2).sum(axis=1))
    expected = np.average(to_disc(after) - to_disc(before), axis=0, weights=weights)
    np.testing.assert_allclose(color_flow(before, after)[11, 7, 3], expected)


def test_the_estimator_ignores_outliers():
    rng = np.random.default_rng(0)
    design, truth = rng.normal(size=(500, 2, 4)), rng.normal(size=4)
    wanted = design @ truth + rng.normal(0, 0.01, (500, 2))
    wanted[:150] = rng.normal(0, 3, (150, 2))
    assert (
        abs(m_estimate(design, wanted) - truth).max()
        < 0.02
        < abs(m_estimate(design, wanted, robust=False) - truth).max()
    )


@pytest.mark.parametrize("model", ["eigenflow", "gray-world", "diagonal", "affine"])
def test_transfer_corrects_the_light(model):
    source = under_lamp(SCENE, 0.4)
    fixed = sl.transfer(source, view(SCENE, turn=12, zoom=0.9)[0], model=model)
    assert hue_error(fixed, SCENE) < hue_error(source, SCENE) * (
        0.35 if model == "eigenflow" else 0.7
    )
    if model == "eigenflow":
        assert abs(fixed.max(axis=2).astype(int) - source.max(axis=2)).max() <= 4
    with pytest.raises(sl.NothingSharedError):
        sl.transfer(sample("flower"), SCENE, model=model)


@pytest.mark.parametrize("correspondences", ["dense", "sift"])
def test_a_small_object_corrects_colours_that_it_lacks(correspondences):
    scene, reference = (sample("china") * 0.9).astype(np.uint8), sample("flower").copy()
    scene[220:400, 440:620] = reference[30:210, 20:200] = SCENE[30:390:2, 40:400:2]
    source = under_lamp(scene, -0.35)
    (fixed,) = constancy.correct(
        [source], [sample("coffee"), reference], correspondences=correspondences
    ).images()
    assert hue_error(fixed[:, :400], scene[:, :400]) < 0.4 * hue_error(
        source[:, :400], scene[:, :400]
    )


@pytest.fixture
def scene(tmp_path):
    for index, light in enumerate([(0, 0), (0.5, 0), (-0.5, 0), (0, 0.3), (0.2, -0.3)]):
        write_image(tmp_path / f"scene/{index}.png", under_lamp(SCENE, *light))
    return tmp_path / "scene"


def test_a_trained_model_fixes_files_and_its_result_can_be_used(scene, tmp_path):
    model, out, photos = tmp_path / "model.npz", tmp_path / "out", tmp_path / "in"
    assert run("constancy", "train", scene, "--reference", scene / "0.png", "-o", model).status == 0
    truth = view(SCENE, turn=-10, zoom=1)[0]
    source = read_image(write_image(photos / "a.png", under_lamp(truth, 0.3, 0.1)))
    write_image(photos / "other.jpg", sample("flower"))
    status, messages = run("constancy", "fix", photos, "--model", model, "-o", out)
    assert status == 0
    assert "no region of a reference was found in it): other.jpg" in messages
    assert contents(out)["other.jpg"] == contents(photos)["other.jpg"]
    assert hue_error(read_image(out / "a.png"), truth) < 0.3 * hue_error(source, truth)
    assert outcomes(out)["a.png"]["correction"][0]["kind"] == "table"
    assert run("export", out, "--format", "cube", "-o", tmp_path / "cubes").status == 0
    run("apply", out, photos, "-o", tmp_path / "again")
    assert contents(tmp_path / "again")["a.png"] == contents(out)["a.png"]


@pytest.mark.parametrize(
    ("intruder", "cause"),
    [
        (SCENE[:400], "differs in size"),
        (np.roll(SCENE, 9, axis=1), "not aligned"),
        (SCENE[::-1], "not aligned"),
    ],
)
def test_training_photos_must_be_aligned(scene, tmp_path, intruder, cause):
    write_image(scene / "9.png", intruder)
    assert cause in refused("constancy", "train", scene, "-o", tmp_path / "model.npz")


def test_other_bad_input_is_named(scene, tmp_path):
    model, fix = tmp_path / "model.npz", ("constancy", "fix", scene, "-o", tmp_path / "out")
    assert "1 to 4 components" in refused(
        "constancy", "train", scene, "--components", "8", "-o", model
    )
    assert "no reference" in refused(*fix)
    whole = constancy.FlowModel.default().encode()
    for data in (b"", whole[:5000], whole[:5000] + bytes(50) + whole[5050:]):
        model.write_bytes(data)
        assert "damaged" in refused(*fix, "--model", model)
    np.savez(model, format_version=2)
    assert "newer" in refused(*fix, "--model", model)


@pytest.mark.parametrize("name", ["chart_28_lights/aligned", "mls_16_lights"])
def test_real_scenes_can_be_trained_on(shared, name):
    assert constancy.train([shared / "photos" / name]).eigenflows.shape[-1] == 12


def test_references_may_come_from_an_iterator():
    result = constancy.correct([under_lamp(SCENE, 0.6)], iter([SCENE]))
    assert hue_error(result.images()[0], SCENE) < hue_error(under_lamp(SCENE, 0.6), SCENE) / 2


def frames_beside_an_object():
    """A reference, and three frames along one scene. Only the first shows the object."""
    scene, reference = (sample("china") * 0.9).astype(np.uint8), sample("flower").copy()
    scene[240:420, :180] = reference[30:210, 20:200] = SCENE[30:390:2, 40:400:2]
    return reference, [scene[:, :330], scene[:, 190:500], scene[:, 350:]]


@pytest.mark.parametrize("model", ["eigenflow", "affine"])
@pytest.mark.parametrize("warmths", [(0.4, 0.4, 0.4), (0.4, -0.3, 0.3)])
def test_a_frame_with_the_object_leads_a_chain_of_frames_without(model, warmths):
    reference, truths = frames_beside_an_object()
    frames = list(map(under_lamp, truths, warmths))
    *fixed, other = constancy.correct(
        [*frames, sample("coffee")], [reference], model=model
    ).images()
    for truth, before, after in zip(truths, frames, fixed, strict=True):
        assert hue_error(after, truth) < 0.5 * hue_error(before, truth)
    np.testing.assert_array_equal(other, sample("coffee"))


def test_followers_get_the_strength_once():
    reference, truths = frames_beside_an_object()
    frames = [under_lamp(truth, 0.4) for truth in truths]
    full, half = (constancy.correct(frames, [reference], strength=s).images() for s in (1, 0.5))
    for frame, wholly, partly in zip(frames, full, half, strict=True):
        assert hue_error(partly, frame) / hue_error(wholly, frame) == pytest.approx(0.5, abs=0.05)


def test_paper_whose_red_has_clipped_gets_the_hue_of_the_references_paper():
    scene = SCENE.copy()
    scene[100:250, 330:480] = scene[330:480, 60:330] = 225
    warm = to_linear(under_lamp(scene, 0.6) / 255)
    source = to_bytes(from_linear(1.6 * warm))
    assert source[400, 200, 0] == 255
    paper = sl.transfer(source, scene, model="eigenflow")[400, 200]
    assert np.ptp(paper) <= 6


@pytest.mark.parametrize("warmth", [-0.6, 0.6])
def test_highlights_that_the_reference_lacks_stay_white(warmth):
    source = under_lamp(SCENE, warmth)
    correction = constancy.correct([source], [SCENE])[0].correction
    paper = under_lamp(np.full((1, 1, 3), 255), warmth)[0] / 255
    ever_brighter = (paper * np.linspace(1, 2.5, 30)[:, None]).clip(0, 1)
    assert np.ptp(correction.on_colors(ever_brighter), axis=1).max() < 0.08


@pytest.mark.parametrize("light", [1, 24, 25])
def test_real_paper_does_not_turn_green(shared, light):
    source, reference = (
        read_image(next((shared / "photos/chart_28_lights/photos").glob(f"{each}.*")))
        for each in (light, 13)
    )
    fixed = sl.transfer(source, reference, model="eigenflow")
    paper, wanted = (  # which is the lightest quarter of each photo
        np.median(each[original.sum(axis=2) > np.quantile(original.sum(axis=2), 0.75)], axis=0)
        for each, original in ((fixed, source), (reference, reference))
    )
    assert (fixed >= 254).mean() < (source >= 254).mean() + 0.01
    np.testing.assert_allclose(paper / paper.max(), wanted / wanted.max(), atol=0.035)

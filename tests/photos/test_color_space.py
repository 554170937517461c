import io

import numpy as np
import PIL.Image
import pytest
import pyvips
from PIL import ImageCms

import samelight as sl
from benchmarks.scenes import difference, relight, sample
from samelight.color.correction import Correction
from samelight.color.stages import Curves
from samelight.photos import icc
from samelight.photos.color_space import ColorSpace
from tests.helpers import contents, read_image, set_tags, write_image

P3 = (
    pyvips.Image.black(1, 1, bands=3)
    .icc_transform("p3", input_profile="srgb")
    .get("icc-profile-data")
)
SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
PROFILES = {"p3": P3, "adobe": icc.adobe_rgb(), "linear": icc.coded_profile(9, 8)}


def convert(image, source, target):
    profiles = map(io.BytesIO, (source, target))
    intent = ImageCms.Intent.RELATIVE_COLORIMETRIC
    return np.asarray(ImageCms.profileToProfile(PIL.Image.fromarray(image), *profiles, intent))


def test_only_srgb_is_taken_for_the_working_space():
    assert ColorSpace(SRGB).is_working_space
    assert not any(ColorSpace(profile).is_working_space for profile in PROFILES.values())


def test_adobe_rgb_has_its_published_primaries():
    red_and_green = ImageCms.ImageCmsProfile(io.BytesIO(icc.adobe_rgb())).profile
    np.testing.assert_allclose(
        red_and_green.red_colorant[0], [0.60974, 0.31111, 0.01947], atol=2e-4
    )
    np.testing.assert_allclose(
        red_and_green.green_colorant[0], [0.20528, 0.62567, 0.06087], atol=2e-4
    )


@pytest.mark.parametrize("name", PROFILES)
def test_no_colour_is_cut_off_on_the_way_through_srgb(name):
    colors = np.random.default_rng(0).integers(65536, size=(100, 100, 3), dtype=np.uint16)
    colors[0, :3] = 65535 * np.eye(3)
    unchanged = ColorSpace(PROFILES[name]).around(Correction(), 65)
    assert abs(unchanged.apply(colors).astype(int) - colors).max() < 40


@pytest.mark.parametrize("name", ["p3", "adobe"])
def test_a_correction_means_the_same_in_any_profile(name):
    picture, profile = sample("coffee"), PROFILES[name]
    correction = Correction((Curves(np.array([[0, 0.6, 1.0], [0, 1.1, 0.7], [0, 1.3, 0.6]])),))
    in_own_space = ColorSpace(profile).around(correction, 33).apply(convert(picture, SRGB, profile))
    assert difference(convert(in_own_space, profile, SRGB), correction.apply(picture)) < 0.3


def test_a_photo_and_its_p3_conversion_are_left_alone(tmp_path):
    write_image(tmp_path / "in/srgb.png", sample("coffee"))
    write_image(tmp_path / "in/p3.png", convert(sample("coffee"), SRGB, P3), icc_profile=P3)
    result = sl.Album(tmp_path / "in").solve()
    result.save(tmp_path / "out")
    assert len(result.links) == 1
    for name in contents(tmp_path / "in"):
        assert difference(*(read_image(tmp_path / folder / name) for folder in ("in", "out"))) < 0.3


@pytest.mark.usefixtures("exiftool")
def test_adobe_rgb_without_a_profile_is_recognised(tmp_path):
    picture = sample("coffee")
    write_image(tmp_path / "in/a.jpg", picture)
    path = write_image(
        tmp_path / "in/b.jpg", convert(relight(picture, -0.7), SRGB, icc.adobe_rgb())
    )
    set_tags(path, "-InteropIndex#=R03", "-ColorSpace#=65535")
    album = sl.Album(tmp_path / "in")
    album.pin("a.jpg")
    album.solve().save(tmp_path / "out")
    assert (
        difference(convert(read_image(tmp_path / "out/b.jpg"), icc.adobe_rgb(), SRGB), picture) < 1
    )


def test_a_damaged_profile_is_named(tmp_path):
    write_image(tmp_path / "a.jpg", sample("coffee"))
    write_image(tmp_path / "b.jpg", sample("coffee"), icc_profile=P3[:200])
    assert "profile" in sl.Album(tmp_path).solve()["b.jpg"].reason

"""Photos of one shoot that share no texture. A view that is cut up keeps its palette."""

import numpy as np
import PIL.Image
import pytest

import samelight as sl
from benchmarks.scenes import as_night, difference, relight, sample, view
from samelight.linking import palette_shifts

CAST = np.array([0.35, 0, -0.45])


def shot(centre=(0.5, 0.5), stops=0.0):
    return relight(view(sample("china"), centre)[0], stops - 0.5)


def close_up():
    tiles = shot((0.48, 0.52))[30:270, 40:360].reshape(60, 4, 80, 4, 3).swapaxes(1, 2)
    shuffled = np.random.default_rng(0).permutation(tiles.reshape(-1, 4, 4, 3))
    return shuffled.reshape(tiles.shape).swapaxes(1, 2).reshape(240, 320, 3)


def save(folder, name, image, minute=0, shutter=1 / 60, camera="One"):
    exif = PIL.Image.Exif()
    if camera:
        exif[272] = camera
        time = f"2026:05:01 {10 + minute // 60}:{minute % 60:02}:00"
        exif.get_ifd(0x8769).update({36867: time, 33434: shutter, 33437: 4.0, 34855: 400})
    PIL.Image.fromarray(image).save(folder / f"{name}.jpg", quality=95, exif=exif)


def shoot(folder, middle, unsteadiness=0.3, camera="One", **capture):
    """Two views of a place, and between them `middle`."""
    save(folder, "a", shot(), 0, camera=camera)
    save(folder, "b", middle, **{"minute": 1, "camera": camera} | capture)
    save(folder, "c", shot((0.53, 0.5), unsteadiness * np.array([-1, 0, 1])), 2, camera=camera)
    return folder


def solved(folder, **options):
    album = sl.Album(folder, **options)
    album.pin("a.jpg")
    return album.solve()


@pytest.mark.parametrize("seed", range(8))
def test_the_peak_gives_the_change_of_light(seed):
    rng = np.random.default_rng(seed)
    pixels = sample(["china", "coffee", "astronaut", "chelsea"][seed % 4]).reshape(-1, 3) * 0.8
    gains = np.exp(rng.uniform(-0.12, 0.12, 3))
    first, second = rng.choice(pixels, (2, 2048)) * np.stack([np.ones(3), gains])[:, None]
    spectra = palette_shifts.spectra(np.uint8([first, second]))
    (found,) = palette_shifts.best_shifts(spectra[:1], spectra[1:])
    estimate = palette_shifts.gains_of(found[:3])
    np.testing.assert_allclose(estimate / estimate[1], gains / gains[1], atol=0.03)
    assert 0.9 < found[3] <= 1


@pytest.mark.parametrize("camera", ["One", None], ids=["with EXIF", "without"])
def test_a_close_up_loses_its_cast(tmp_path, camera):
    spoiled = relight(close_up(), CAST)
    result = solved(shoot(tmp_path, spoiled, camera=camera))
    assert {link.kind for link in result.links if "b.jpg" in (link.a, link.b)} == {"palette"}
    fixed = result["b.jpg"].correction
    assert difference(fixed.apply(spoiled), close_up()) < difference(spoiled, close_up()) / 2
    np.testing.assert_array_equal(fixed.apply(spoiled), fixed.averaged().apply(spoiled))


@pytest.mark.parametrize(
    "options", [{"only_shared": True}, {"preset": "survey"}, {"preset": "paper"}], ids=str
)
def test_a_run_can_be_restricted_to_texture(tmp_path, options):
    result = solved(shoot(tmp_path, relight(close_up(), CAST)), **options)
    assert result["b.jpg"].outcome == "unlinked"


@pytest.mark.parametrize(
    "capture", [{"minute": 600}, {"shutter": 1 / 2000}, {"camera": "Two", "minute": 600}], ids=str
)
def test_another_time_or_light_is_another_shoot(tmp_path, capture):
    assert (
        solved(shoot(tmp_path, relight(close_up(), CAST), **capture))["b.jpg"].outcome == "unlinked"
    )


@pytest.mark.parametrize("camera", ["One", None], ids=["with EXIF", "without"])
@pytest.mark.parametrize("other", ["coffee", "flower", "chelsea"])
def test_another_place_stays_as_it_is(tmp_path, other, camera):
    result = solved(shoot(tmp_path, view(sample(other))[0], camera=camera))
    assert result["b.jpg"].outcome == "unlinked"


def test_a_steady_camera_shows_that_the_difference_is_the_subjects(tmp_path):
    warmer = relight(close_up(), CAST / 2)
    for name, centre in zip("defg", np.linspace(0.44, 0.56, 4), strict=True):
        save(tmp_path, name, shot((centre, 0.52)), 3)
    result = sl.Album(shoot(tmp_path, warmer, unsteadiness=0)).solve()
    assert len(result.groups[0]) == 7
    assert not any(photo.correction.stages for photo in result.photos)


def test_a_palette_alone_is_too_little_for_a_transfer():
    with pytest.raises(sl.NothingSharedError):
        sl.transfer(relight(close_up(), CAST), shot())


def test_a_palette_does_not_join_night_to_day(tmp_path):
    shoot(tmp_path, relight(close_up(), CAST))
    save(tmp_path, "b2", as_night(shot((0.51, 0.5)), ambient=0.05, lamps=6), 1)
    assert not solved(tmp_path)["b2.jpg"].correction.stages

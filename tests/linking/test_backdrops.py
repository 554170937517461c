import cv2
import numpy as np
import PIL.Image
import pytest

import samelight as sl
from benchmarks.data import files_of, load
from benchmarks.scenes import relight, sample
from benchmarks.sequences import as_jpeg
from benchmarks.studio import PAPERS, SIDE, colourways, errors, miscast, packshots, staged, subject
from samelight.linking.backdrop_light import LightChange
from samelight.linking.colourways import judge_subjects
from samelight.linking.links import Links, Overlap
from samelight.photos.thumbnail import shrink, to_bytes
from samelight.prediction.backdrop import CELLS, find_backdrop

pytestmark = pytest.mark.filterwarnings("ignore:.*is unchanged")

GREY = PAPERS["light grey"]
CLIPPED = 400, 400, 400


def backdrop_of(image, mask=None):
    return find_backdrop(to_bytes(shrink(image, mask)))


def backdrop_pairs(photos, **options):
    links = sl.Album(photos, **options).solve().links
    return {(link.a, link.b) for link in links if link.kind == "backdrop"}


def save_shoot(folder, tags):
    """Products under casts, one for each pair of a camera and a time."""
    folder.mkdir(exist_ok=True)
    for index, photo in enumerate(miscast(packshots(GREY, range(len(tags))))):
        exif = PIL.Image.Exif()
        exif.update({272: tags[index][0], 306: tags[index][1]})
        PIL.Image.fromarray(photo).save(folder / f"{index}.jpg", quality=95, exif=exif)
    return folder


@pytest.mark.parametrize("paper", [*PAPERS.values(), (250, 250, 250)])
def test_products_on_one_paper_take_the_light_of_the_reference(paper):
    truths = packshots(paper, range(5))
    photos = miscast(truths)
    left = errors(sl.harmonize(photos, reference=0), truths)
    assert left.mean() < min(1.5, errors(photos, truths).mean() / 2)


def test_so_do_portraits_under_a_spotlight():
    truths = packshots(GREY, range(4), falloff=0.6, portrait=True)
    assert errors(sl.harmonize(miscast(truths), reference=0), truths).mean() < 1.5


def test_without_a_reference_a_white_sweep_agrees_and_stays_light():
    photos = miscast(packshots(PAPERS["white"], range(6)))
    before, after = (
        np.array(each)[:, :30].mean(axis=(1, 2)) for each in (photos, sl.harmonize(photos))
    )
    assert np.ptp(after, axis=0).max() < 4
    assert after.mean() > before.mean() - 2


def test_each_paper_makes_a_group_of_its_own():
    papers = GREY, PAPERS["blue"], PAPERS["pink"], (120, 120, 120)
    truths = [staged(subject(number), papers[number // 2], number) for number in range(8)]
    photos = [relight(each, -0.3 * (number % 2)) for number, each in enumerate(truths)]
    assert sl.Album(photos).solve().groups == [["0", "1"], ["2", "3"], ["4", "5"], ["6", "7"]]


def test_small_steps_do_not_lead_from_one_paper_to_another():
    papers = np.linspace(GREY, PAPERS["blue"], 6)
    photos = [staged(subject(number), paper, number) for number, paper in enumerate(papers)]
    assert not any({"0", "5"} <= set(group) for group in sl.Album(photos).solve().groups)


def test_a_product_that_agrees_on_two_papers_keeps_them_apart():
    cream = 215, 200, 178
    photos = [staged(subject(0), GREY, 20), staged(subject(0), cream, 21)]
    photos += packshots(GREY, [1, 2]) + packshots(cream, [3, 4])
    assert errors(sl.harmonize(photos), photos).max() < 0.5


@pytest.mark.parametrize("options", [{}, {"reference": 1}, {"only_shared": True}])
def test_colourways_stay_as_they_are(options):
    photos = [as_jpeg(each) for each in colourways(GREY)]
    np.testing.assert_array_equal(sl.harmonize(photos, **options), photos)


def test_so_does_a_subject_that_is_dyed_in_part():
    dyed = subject(2).copy()
    dyed[170:] = dyed[170:, :, ::-1]
    photos = [staged(each, GREY) for each in (subject(2), dyed)]
    np.testing.assert_array_equal(sl.harmonize(photos), photos)


def test_colourways_lose_their_casts_and_keep_their_dyes():
    truths = colourways(GREY)
    assert errors(sl.harmonize(miscast(truths), reference=0), truths).max() < 1.5


def test_on_clipped_white_a_dye_stays_and_an_exposure_is_corrected():
    true, dyed, dark = colourways(CLIPPED, [0, [0.4, -0.4, 0], -0.7])
    fixed = sl.harmonize([true, dyed, dark], reference=0)
    np.testing.assert_array_equal(fixed[1], dyed)
    assert errors([fixed[2]], [true]) < errors([dark], [true]) / 4


def test_another_tone_curve_is_no_colourway():
    truth = staged(subject(2), GREY)
    album = sl.Album([truth, as_jpeg(255 * (truth / 255) ** 1.3)])
    assert [link.kind for link in album.solve().links] == ["texture"]


@pytest.mark.parametrize(
    "options",
    [
        {"only_shared": True},
        {"sequence": True},
        {"pairs": [(0, 1)]},
        {"preset": "survey"},
        {"preset": "paper"},
    ],
)
def test_some_modes_use_only_texture(options):
    photos = miscast(packshots(GREY, range(2)))
    assert backdrop_pairs(photos)
    assert not backdrop_pairs(photos, **options)


def test_a_survey_knows_no_colourways():
    links = sl.Album(colourways(GREY)[:2], preset="survey").solve().links
    assert [link.kind for link in links] == ["texture"]


def test_each_photo_has_a_few_partners():
    pairs = backdrop_pairs(miscast(packshots(GREY, range(12))))
    assert len({name for pair in pairs for name in pair}) == 12
    assert len(pairs) <= 3 * 12


def test_cameras_and_pauses_keep_backdrops_apart_also_from_the_cache(tmp_path):
    times = "10:00", "10:01", "13:00", "10:00"
    tags = [(each, f"2026:05:01 {time}:00") for each, time in zip("AAAB", times, strict=True)]
    folder = save_shoot(tmp_path / "shoot", tags)
    assert sl.Album(folder).solve().groups == [["0.jpg", "1.jpg", "2.jpg"]]
    assert backdrop_pairs(folder, group_by="time") == {("0.jpg", "1.jpg")}


def test_walls_under_other_light_are_not_one_backdrop():
    left, right = packshots(GREY, range(2))
    slope = np.linspace(-0.9, 0, SIDE)[:, None]
    assert not backdrop_pairs([relight(left, slope), relight(right, slope[::-1])])


def test_what_is_masked_is_no_backdrop():
    photo, mask = staged(subject(0), GREY), np.zeros((SIDE, SIDE), bool)
    mask[60:-60, 60:-60] = True
    assert backdrop_of(photo)
    assert backdrop_of(photo, mask) is None


def test_skies_fog_blur_and_empty_walls_are_no_backdrops():
    y = np.linspace(0, 1, SIDE)[:, None, None]
    wall = np.full((SIDE, SIDE, 3), 200, np.uint8)
    clear_sky = staged(subject(0), (1 - y) * [70, 120, 210] + y * [190, 210, 235], falloff=0)
    skyline = wall.copy()
    skyline[240:], skyline[220:, 100:140] = subject(3)[240:], 40
    fog = cv2.GaussianBlur(wall // 4 * 3 + staged(subject(0), GREY) // 4, (0, 0), 6)
    blurred = cv2.GaussianBlur(cv2.resize(sample("china"), (SIDE, SIDE)), (0, 0), 25)
    for photo in wall, clear_sky, skyline, fog, staged(subject(0), blurred, falloff=0):
        assert backdrop_of(photo) is None


def test_real_places_have_no_backdrop(shared):
    for album in "sacre_coeur", "sceaux", "lund", "pano_cliff", "park_objects", "seasons":
        assert not any(backdrop_of(load(path, 400)) for path in files_of(album)[::3])


def test_the_cases_of_real_products(shared):
    def read(folder):
        return [load(path) for path in sorted((shared / "cases" / folder).glob("*.jpg"))]

    fixed = sl.harmonize(read("packshots/input"), reference=0)
    assert errors(fixed, read("packshots/truth")).mean() < 1.5
    np.testing.assert_array_equal(sl.harmonize(read("colourways")), read("colourways"))


@pytest.mark.parametrize("level", [0, 255])
def test_a_subject_that_is_clipped_says_nothing_of_the_paper(level):
    light = LightChange(np.array([[-0.3, 0, 0.3]]), np.full((1, 3), -0.5), *np.ones((2, 1), bool))
    colors, places = np.full((64, 2, 3), level / 255), np.full((64, 2, 2), 0.5)
    links = Links.of({(0, 1): Overlap.given((0.3, 0.3), colors, places)})
    assert not np.any(judge_subjects(links, np.ones((2, CELLS, CELLS), bool), light))


def test_a_slight_likeness_between_products_yields_to_their_backdrop():
    # The second is the first one's mirror image, and a little of its wood grain matches.
    truths = packshots(GREY, [1, 25])
    photos = [truths[0], relight(truths[1], -0.3)]
    assert [link.kind for link in sl.Album(photos, only_shared=True).solve().links] == ["texture"]
    assert backdrop_pairs(photos) == {("0", "1")}


def test_without_brackets_a_shoot_that_looks_like_one_is_linked(tmp_path):
    for index, photo in enumerate(miscast(packshots(GREY, range(3)))):
        exif = PIL.Image.Exif()
        exif.get_ifd(34665).update({37380: index - 1.0, 41986: 2})  # compensation; bracketing
        PIL.Image.fromarray(photo).save(tmp_path / f"{index}.jpg", quality=95, exif=exif)
    assert not backdrop_pairs(tmp_path)
    assert sl.Album(tmp_path, brackets=False).solve().groups == [["0.jpg", "1.jpg", "2.jpg"]]

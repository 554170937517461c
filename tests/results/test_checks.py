"""Which photos deserve a look, and that everything says the same of them."""

import json
from dataclasses import replace

import numpy as np
import pytest

import samelight as sl
from benchmarks.scenes import relight, sample, spoiled_views
from samelight.color.stages import GainField
from samelight.linking.links import LinkKind
from samelight.output.changes import Change, changes_between
from samelight.output.checks import checks_of
from samelight.workers import Workers
from tests.helpers import run, write_image

Check = sl.Check
CORRECTED = sl.PhotoResult("a", "corrected")


def checks_between(before, after):
    opaque = (np.dstack([each, np.full(each.shape[:2], 255, np.uint8)]) for each in (before, after))
    (change,) = changes_between(tuple, [opaque], Workers())
    return checks_of(CORRECTED, change, [])


def lecture(skin=(190, 140, 115)):
    """A grey wall, a slide with lines of writing, and one small face."""
    picture = np.full((210, 320, 3), 140, np.uint8)
    picture[20:120, 150:300] = 215
    picture[30:110:7, 160:290] = 170
    picture[80:104, 60:80] = skin
    return picture


@pytest.mark.parametrize("skin", [(225, 180, 155), (190, 140, 115), (125, 85, 62)])
def test_one_small_face_that_sinks_is_noticed_whatever_its_shade(skin):
    before = lecture(skin)
    after = before.copy()
    after[70:110, 50:90] = relight(before[70:110, 50:90], -1.3)
    assert checks_between(before, after) == (Check.DARKER_FACES,)


@pytest.mark.parametrize(
    ("stops", "check"),
    [
        (-1, Check.DARKER),
        (1.5, Check.WASHED_OUT),
        (2, Check.BURNT_FACES),
        ([0.25, 0, -0.35], Check.CAST),
        ([-0.2, 0.1, -0.2], Check.CAST),
    ],
)
def test_each_harm_has_its_words(stops, check):
    assert check in checks_between(lecture(), relight(lecture(), stops))
    assert check.is_harm


@pytest.mark.parametrize("seed", range(6))
def test_removing_a_cast_or_lifting_a_dark_photo_is_no_harm(seed):
    rng = np.random.default_rng(seed)
    spoiled = relight(lecture(), rng.uniform(-1.5, -0.5) + rng.uniform(-0.3, 0.3, 3))
    assert not any(check.is_harm for check in checks_between(spoiled, lecture()))


@pytest.mark.parametrize("shape", [(1, 1), (2, 320), (320, 1)])
@pytest.mark.parametrize("level", [0, 128, 255])
def test_a_blank_or_tiny_photo_that_stays_has_none(shape, level):
    picture = np.full((*shape, 3), level, np.uint8)
    assert checks_between(picture, picture) == ()


def test_links_raise_doubts_only_about_a_photo_that_changed():
    link = sl.Link("a", "b", 0.4, 6, 2, True, LinkKind.TEXTURE)
    doubtful = {
        Check.WEAK_MATCH: replace(link, weight=0.02),
        Check.COLOURS_ONLY: replace(link, kind=LinkKind.PALETTE, after=20),
        Check.DRIFTED: replace(link, after=9),
    }
    assert checks_of(CORRECTED, Change(difference=4), [link]) == ()
    for check, each in doubtful.items():
        assert checks_of(CORRECTED, Change(difference=4), [each]) == (check,)
        assert check not in checks_of(CORRECTED, Change(difference=0.5), [each])


def test_a_gain_field_is_judged_at_its_place():
    result = sl.Album([lecture(), lecture()]).solve()
    gains = np.ones((16, 16, 1, 3))
    gains[5:9, 2:5] = 0.6
    spoiled = replace(result.photos[0], correction=sl.Correction((GainField(gains),)))
    assert Check.DARKER_FACES in replace(result, decided={0: spoiled}).checks[0]


def test_a_consistent_album_has_nothing_to_check():
    assert not any(sl.Album(spoiled_views(sample("coffee"), 3)[0]).solve().checks)


def test_a_photo_whose_links_were_cut_says_so(photos):
    album = sl.Album(photos)
    album.cut("0.jpg", "1.jpg")
    album.leave_out("2.jpg")
    result = album.solve()
    assert result["0.jpg"].reason == sl.Reason.LINKS_CUT
    assert not any(result.checks)


def test_summary_result_and_report_give_the_same_reasons(photos, tmp_path, views):
    write_image(photos / "dark.jpg", views[1][0] // 3)
    write_image(photos / "other.jpg", sample("flower"))
    _, summary = run("fix", photos, "-o", tmp_path / "out", "--reference", "0.jpg")
    stored = json.loads((tmp_path / "out/samelight-result.json").read_text())
    checks = {photo["name"]: photo["check"] for photo in stored["photos"]}
    assert Check.MUCH_CHANGED in checks["dark.jpg"]
    assert checks["other.jpg"] == [Check.NO_MATCH]
    assert checks["0.jpg"] == []
    report = (tmp_path / "out/samelight-report.html").read_text("utf-8")
    listed = report.split("<dl>")[1].split("</dl>")[0]
    for check in Check:
        names = [name for name, each in checks.items() if check in each]
        for text in (summary.lower(), listed):
            line = next((each for each in text.splitlines() if check in each), "")
            assert [name for name in checks if name in line] == names
    assert "CIEDE" not in summary + report

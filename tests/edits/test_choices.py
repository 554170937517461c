"""No choice is dropped in silence."""

import json
import pickle
import shutil
import threading
import weakref

import numpy as np
import pytest

import samelight as sl
from benchmarks.scenes import relight, sample
from samelight.edits.edit import Edit
from tests.edits.test_file import change
from tests.helpers import outcomes, read_image, refused, run, set_tags, write_image


def leave_out(folder, name):
    index = sl.Album(folder).index_of(name)
    change(folder, lambda choices: choices.with_left_out(index))


def type_edits(folder, *entries, **others):
    document = {"format_version": 1, "photos": entries, **others}
    (folder / "samelight-edits.json").write_text(json.dumps(document))


def delivered(out):
    return sorted(path.relative_to(out).as_posix() for path in out.rglob("*.[jp][pn]g"))


@pytest.fixture
def days(tmp_path, views):
    for name, image in zip(("day1/a", "day1/b", "day2/a", "day2/c"), views[1], strict=False):
        write_image(tmp_path / f"w/{name}.jpg", image)
    return tmp_path / "w"


@pytest.mark.parametrize("inputs", [[""], ["day1", "day2"], ["day2", "day1"]])
@pytest.mark.parametrize("is_typed", [False, True])
def test_every_edits_file_under_the_inputs_counts(days, tmp_path, inputs, is_typed):
    if is_typed:
        type_edits(days / "day2", {"name": "a.jpg", "left_out": True})
    else:
        leave_out(days / "day2", "a.jpg")
    type_edits(days / "day1", {"name": "b.jpg", "pinned": True})
    assert run("fix", *(days / each for each in inputs), "-o", tmp_path / "out").status == 0
    assert delivered(tmp_path / "out") == ["day1/a.jpg", "day1/b.jpg", "day2/c.jpg"]
    assert outcomes(tmp_path / "out")["day1/b.jpg"]["outcome"] == "reference"


def test_a_file_above_the_inputs_counts_and_its_other_photos_are_no_news(days, tmp_path):
    leave_out(days, "day2/a.jpg")
    leave_out(days, "b.jpg")
    assert "no photo" not in run("fix", days / "day2", "-o", tmp_path / "out").messages
    assert delivered(tmp_path / "out") == ["c.jpg"]


def test_a_file_whose_photos_moved_away_still_counts(days, tmp_path):
    leave_out(days / "day2", "c.jpg")
    (days / "day2/c.jpg").rename(days / "c.jpg")
    (days / "day2/a.jpg").unlink()
    run("fix", days, "-o", tmp_path / "out")
    assert delivered(tmp_path / "out") == ["day1/a.jpg", "day1/b.jpg"]


def test_a_change_goes_to_the_file_that_held_the_choice(days):
    leave_out(days / "day2", "c.jpg")
    change(days, lambda choices: choices.with_left_out(3, False).with_pin(0))
    for folder, pinned in ((days, {0}), (days / "day2", set())):
        album = sl.Album(folder)
        album.load_edits()
        assert (album.choices.left_out, album.choices.pinned) == (set(), pinned)


def test_files_that_disagree_give_one_result_in_any_order_and_say_so(days):
    type_edits(days / "day1", settings={"strength": 0.5})
    type_edits(days / "day2", settings={"strength": 0.8, "reach": 1})
    for inputs in (("day1", "day2"), ("day2", "day1")):
        album = sl.Album([days / each for each in inputs])
        with pytest.warns(sl.ChoiceWarning, match=r"strength of 0\.8 gives way to 0\.5"):
            album.load_edits()
        assert (album.choices.settings.strength, album.choices.settings.reach) == (0.5, 1)


CHANGES = {
    "turned": lambda image: np.rot90(image),
    "mirrored": lambda image: image[:, ::-1],
    "cropped": lambda image: image[30:, :-40],
    "cropped and turned": lambda image: np.rot90(image[15:-15, 20:-20], 3),
    "saved again": lambda image: image,
    "retouched": lambda image: relight(image, [0.3, 0, -0.3]),
}


@pytest.mark.parametrize("kind", CHANGES)
@pytest.mark.parametrize("name", ["1.jpg", "1.png", "best/renamed.jpg"])
def test_a_photo_stays_out_whatever_is_done_to_it(photos, tmp_path, kind, name):
    leave_out(photos, "1.jpg")
    image = read_image(photos / "1.jpg")
    (photos / "1.jpg").unlink()
    write_image(photos / name, np.ascontiguousarray(CHANGES[kind](image)), quality=90)
    status, messages = run("fix", photos, "-o", tmp_path / "out")
    assert (status, delivered(tmp_path / "out")) == (0, ["0.jpg", "2.jpg"])
    assert f"Left out, and not delivered: {name}" in messages


def test_a_photo_in_doubt_stays_out_until_it_is_put_back(photos, tmp_path):
    leave_out(photos, "1.jpg")
    write_image(photos / "1.jpg", sample("flower"))
    change(photos, lambda choices: choices.with_pin(0))
    assert "1.jpg stays out" in run("fix", photos, "-o", tmp_path / "out").messages
    change(photos, lambda choices: choices.with_left_out(1, False))
    run("fix", photos, "-o", tmp_path / "out")
    assert delivered(tmp_path / "out") == ["0.jpg", "1.jpg", "2.jpg"]


@pytest.mark.parametrize(
    "typed",
    ["DAY/É.JPG", "day/é.jpg\u00a0", "./day/é.jpg", "day/e\u0301.jpg", "day\\é.jpg", "é.jpg"],
)
def test_a_typed_name_may_differ_in_form(photos, tmp_path, typed):
    (photos / "day").mkdir()
    (photos / "1.jpg").rename(photos / "day/é.jpg")
    type_edits(photos, {"name": typed, "pinned": True}, {"name": typed, "left_out": True})
    change(photos)
    run("fix", photos, "-o", tmp_path / "out")
    assert delivered(tmp_path / "out") == ["0.jpg", "2.jpg"]


def test_an_entry_that_matches_no_photo_is_reported(photos, tmp_path):
    type_edits(photos, {"name": "7.jpg", "left_out": True})
    assert "match no photo here: 7.jpg" in run("fix", photos, "-o", tmp_path / "out").messages


@pytest.mark.parametrize("is_identical", [True, False])
def test_deleting_a_photo_that_was_left_out_spares_its_twin(photos, tmp_path, is_identical):
    if is_identical:
        shutil.copy(photos / "1.jpg", photos / "1 copy.jpg")
    else:
        write_image(photos / "1 copy.jpg", read_image(photos / "1.jpg")[4:, 6:])
    leave_out(photos, "1 copy.jpg")
    for _ in range(2):
        run("fix", photos, "-o", tmp_path / "out")
        assert delivered(tmp_path / "out") == ["0.jpg", "1.jpg", "2.jpg"]
        (photos / "1 copy.jpg").unlink(missing_ok=True)


def test_a_twin_that_an_older_file_cannot_tell_apart_keeps_its_copy(photos, tmp_path):
    shutil.copy(photos / "1.jpg", photos / "1 copy.jpg")
    twin = next(each for each in sl.Album(photos).identities if "copy" in each.name)
    type_edits(photos, vars(twin) | {"left_out": True})
    run("fix", photos, "-o", tmp_path / "out")
    (photos / "1 copy.jpg").unlink()
    assert "1.jpg stays out" in run("fix", photos, "-o", tmp_path / "out").messages
    assert (tmp_path / "out/1.jpg").exists()


def test_apply_does_not_bring_back_a_photo_that_was_left_out(photos, tmp_path):
    shutil.copy(photos / "1.jpg", photos / "twin.jpg")
    leave_out(photos, "twin.jpg")
    run("fix", photos, "-o", tmp_path / "out")
    assert (
        "Left out, and not delivered: twin.jpg"
        in run("apply", tmp_path / "out", photos, "-o", tmp_path / "x").messages
    )
    assert delivered(tmp_path / "x") == ["0.jpg", "1.jpg", "2.jpg"]


def test_pinning_keeps_an_edit_in_any_order(photos, tmp_path, views):
    first, second = sl.Album(views[1][:2]), sl.Album(views[1][:2])
    first.edit(0, exposure=-1)
    first.pin(0)
    second.pin(0)
    second.edit(0, exposure=-1)
    np.testing.assert_array_equal(first.solve().images(), second.solve().images())
    change(photos, lambda choices: choices.with_edit(0, Edit(exposure=-1)))
    run("fix", photos, "-o", tmp_path / "out", "--reference", "0.jpg")
    assert abs(read_image(tmp_path / "out/0.jpg") - relight(views[1][0], -1).astype(int)).mean() < 3


def test_a_photo_that_was_left_out_cannot_be_the_reference(photos, tmp_path):
    leave_out(photos, "1.jpg")
    ran = run("fix", photos, "-o", tmp_path / "out", "--reference", "1.jpg")
    assert (ran.status, "1.jpg is left out" in ran.messages) == (2, True)
    assert "7.jpg" in refused("fix", photos, "-o", tmp_path / "out", "--edited", "7.jpg=x.jpg")


def test_loading_edits_keeps_a_retouch_and_what_was_left_out_by_hand(photos, tmp_path, views):
    leave_out(photos, "1.jpg")
    album = sl.Album(photos)
    album.edit_from(0, write_image(tmp_path / "warm.jpg", relight(views[1][0], [0.3, 0, -0.3])))
    album.leave_out(2)
    album.load_edits()
    assert (album.choices.references, set(album.choices.retouches)) == ({0}, {0})
    assert album.choices.left_out == {1, 2}
    change(photos, lambda choices: choices.with_left_out(1, False))
    album.load_edits()
    assert album.choices.left_out == {2}


def test_an_album_can_be_pickled_and_frees_its_photos_at_once(views):
    images = [image.copy() for image in views[1][:2]]
    album, alive = sl.Album(images, progress=lambda *_: None), weakref.ref(images[1])
    album.edit(0, exposure=0.5)
    expected = album.solve().images()
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(album)).solve().images(), expected)
    del album, images
    for thread in threading.enumerate():
        if thread.name.startswith("ThreadPoolExecutor"):
            thread.join(10)
    assert alive() is None


def test_one_albums_matching_does_not_hold_up_another(views):
    others = []

    def meanwhile(stage, done, total):
        if not others:
            others.append(threading.Thread(target=sl.harmonize, args=[views[1][2:4]], daemon=True))
            others[0].start()
            others[0].join(60)
            assert not others[0].is_alive()

    assert len(sl.Album(views[1][:2], progress=meanwhile).solve().groups) == 1


@pytest.mark.usefixtures("exiftool")
def test_the_verdicts_on_brackets_and_other_light_can_be_overruled(tmp_path):
    photo = sample("china")
    for name, stops in (("a", -1), ("b", 0), ("c", 1)):
        path = write_image(tmp_path / f"bracket/{name}.jpg", relight(photo, stops - 1))
        set_tags(path, f"-ExposureCompensation={stops}", "-ExposureMode#=2")
    lamp = np.linspace(0.03, 0.6, photo.shape[1])[:, None]
    write_image(tmp_path / "night/a.jpg", photo)
    write_image(tmp_path / "night/b.jpg", (photo * lamp).astype(np.uint8))
    for album, option in (("bracket", "--no-brackets"), ("night", "--same-light")):
        command = "fix", tmp_path / album, "-o", tmp_path / f"{album}-out"
        assert f"{option} overrules" in run(*command).messages
        assert outcomes(command[-1])["a.jpg"]["outcome"] == "unlinked"
        run(*command, option)
        assert outcomes(command[-1])["a.jpg"]["outcome"] == "corrected"


def test_a_photo_left_out_among_several_folders_stays_out_of_its_own(days, tmp_path):
    both = sl.Album([days / "day1", days / "day2"])
    for is_left_out, names in ((True, ["a.jpg"]), (False, ["a.jpg", "c.jpg"])):
        store = both.edits_store(home=days / "day1/samelight-edits.json")
        store.change(lambda choices, wanted=is_left_out: choices.with_left_out(3, wanted))
        run("fix", days / "day2", "-o", tmp_path / "out")
        assert delivered(tmp_path / "out") == names


def test_a_left_out_photo_that_is_only_excluded_puts_no_other_in_doubt(photos, tmp_path, views):
    write_image(photos / "burst.jpg", relight(views[1][1], 0.1))
    type_edits(photos, vars(sl.Album(photos).identities[1]) | {"left_out": True})
    run("fix", photos, "-o", tmp_path / "out", "--exclude", "1.jpg")
    assert delivered(tmp_path / "out") == ["0.jpg", "2.jpg", "burst.jpg"]


def test_an_edit_of_the_wrong_kind_is_described_in_plain_words(photos, tmp_path):
    type_edits(photos, {"name": "1.jpg", "edit": None})
    assert "null stands where keys" in refused("fix", photos, "-o", tmp_path / "out")

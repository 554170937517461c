import os
import shutil
import sys

import numpy as np
import PIL.Image
import pillow_heif
import pytest

from benchmarks.scenes import difference, sample
from tests.helpers import contents, outcomes, read_image, refused, run, write_image
from tests.photos.test_metadata import PACKET


def test_fix_writes_every_photo_and_sums_up(photos, tmp_path, views):
    write_image(photos / "day two/other.png", sample("flower"))
    before, out = contents(photos), tmp_path / "out"
    status, messages = run("fix", photos, "-o", out, "--reference", "0.jpg", "--jobs", "2")
    assert status == 0
    assert contents(photos) == before
    assert difference(read_image(out / "2.jpg"), views[0][2]) < 1.2
    assert (out / "2.jpg").stat().st_mtime_ns == (photos / "2.jpg").stat().st_mtime_ns
    for part in (
        "1 group",
        "3 links",
        "shares nothing with any other photo): day two/other.png",
        "No match, so its cast stays: day two/other.png",
    ):
        assert part in messages
    assert messages.splitlines()[:2] == [
        f"Wrote 4 photos to {out}: 2 changed and 2 unchanged.",
        f"1 photo to check. The report shows every photo: {out / 'samelight-report.html'}",
    ]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--reference", "7.jpg"], "7.jpg is not among the photos"),
        (["--strength", "1.5"], "strength"),
        (["--jobs", "0"], "jobs"),
        (["--preset", "vivid"], "preset"),
        (["--group-by", "colour"], "folder or time"),
        (["--group-by", "time"], "capture time"),
        (["--exclude", "*"], "No photos"),
        (["--masks", "nowhere"], "no mask for any photo"),
        (["--max-megapixels", "0.01"], "over the limit"),
        (["missing"], "no such file"),
    ],
)
def test_bad_input_writes_nothing(photos, tmp_path, arguments, cause):
    assert cause in refused("fix", photos, "-o", tmp_path / "out", *arguments)
    assert not (tmp_path / "out").exists()


def test_an_unreadable_file_is_skipped_unless_it_is_the_reference(photos, tmp_path):
    (photos / "cut.jpg").write_bytes((photos / "0.jpg").read_bytes()[:9000])
    assert "ends early" in refused("fix", photos, "-o", tmp_path / "out", "--reference", "cut.jpg")
    status, messages = run("fix", photos, "-o", tmp_path / "out")
    assert status == 1
    assert "cut.jpg: the file ends early (copied incompletely?). Skipped." in messages
    assert outcomes(tmp_path / "out")["cut.jpg"]["outcome"] == "skipped"
    assert sorted(path.name for path in (tmp_path / "out").glob("*.jpg")) == [
        "0.jpg",
        "1.jpg",
        "2.jpg",
    ]


def test_any_characters_in_names(photos, tmp_path):
    if sys.platform == "linux":
        names = [os.fsdecode(b"latin \xe9.jpg"), "[bold]x[Q=1].jpg", "line\nbreak \x1b[2J.jpg"]
    else:  # macOS takes only Unicode, and Windows no ASCII control character
        names = ["写真 📷.jpg", "[bold]x[Q=1].jpg", "line\u2028break \x9b2J.jpg"]
    for index, name in enumerate(names):
        (photos / f"{index}.jpg").rename(photos / name)
    status, messages = run("fix", photos, "-o", tmp_path / "out", "--reference", names[0])
    assert status == 0
    assert "[bold]" in messages
    assert not {"\x1b", "\x9b"} & set(messages)
    assert all((tmp_path / "out" / name).is_file() for name in names)
    assert outcomes(tmp_path / "out").keys() == set(names)


@pytest.mark.parametrize("copies", [1, 2])
def test_a_single_photo_and_duplicates_are_copied(photos, tmp_path, copies):
    (tmp_path / "in").mkdir()
    for index in range(copies):
        shutil.copy(photos / "1.jpg", tmp_path / f"in/{index}.jpg")
    assert run("fix", tmp_path / "in", "-o", tmp_path / "out").status == 0
    assert contents(tmp_path / "in").items() <= contents(tmp_path / "out").items()


def test_a_wide_panorama_is_corrected(tmp_path):
    strip = np.hstack(
        [sample(name)[:300] for name in ("china", "coffee", "flower", "astronaut", "chelsea")]
    )
    write_image(tmp_path / "in/a.png", strip)
    write_image(tmp_path / "in/b.png", (strip * 0.7).astype(np.uint8))
    run("fix", tmp_path / "in", "-o", tmp_path / "out", "--reference", "a.png")
    assert difference(read_image(tmp_path / "out/b.png"), strip) < 1.5


def test_a_converted_photo_takes_no_other_photos_name(photos, tmp_path, views):
    pillow_heif.from_pillow(PIL.Image.fromarray(views[1][3])).save(photos / "1.heic")
    (photos / "1.heic.xmp").write_bytes(PACKET)
    assert run("fix", photos, "-o", tmp_path / "out").status == 0
    assert [outcomes(tmp_path / "out")[name]["output"] for name in ("1.heic", "1.jpg")] == [
        "1.heic.jpg",
        "1.jpg",
    ]
    assert (tmp_path / "out/1.heic.jpg.xmp").exists()


def test_sidecars_come_along(photos, tmp_path):
    for name in ("0.xmp", "1.jpg.xmp", "2.XMP"):
        (photos / name).write_bytes(PACKET)
    run("fix", photos, "-o", tmp_path / "out", "--reference", "0.jpg")
    written = contents(tmp_path / "out")
    assert [written[name] for name in ("0.xmp", "1.jpg.xmp", "2.XMP")] == [PACKET] * 3


def test_masks_follow_colmaps_convention(photos, tmp_path):
    write_image(photos / "masks/1.jpg.png", np.zeros((300, 400), np.uint8))
    write_image(photos / "masks/2.jpg.png", np.ones((300, 400), np.uint8))
    assert run("fix", photos, "-o", tmp_path / "out", "--masks", photos / "masks").status == 0
    assert [photo["outcome"] for photo in outcomes(tmp_path / "out").values()] == [
        "corrected",
        "unlinked",
        "corrected",
    ]
    write_image(photos / "masks/1.jpg.png", np.ones((30, 40), np.uint8))
    assert (
        "another size"
        in run("fix", photos, "-o", tmp_path / "out", "--masks", photos / "masks").messages
    )


def test_a_dry_run_writes_nothing(photos, tmp_path):
    status, messages = run("fix", photos, "-o", tmp_path / "out", "--dry-run")
    assert status == 0
    assert "Would write 3 photos" in messages
    assert not (tmp_path / "out").exists()


def test_many_photos_that_are_skipped_for_one_cause_share_a_line(photos, tmp_path):
    for number in range(12):
        (photos / f"empty{number}.jpg").touch()
    (photos / "text.jpg").write_text("This is no picture, and is skipped for another cause.")
    status, messages = run("fix", photos, "-o", tmp_path / "out")
    shared, single = [line for line in messages.splitlines() if "Skipped" in line]
    cause = outcomes(tmp_path / "out")["empty11.jpg"]["reason"]
    assert status == 1
    assert shared.startswith(f"Skipped 12 photos (for each, {cause}): empty0.jpg, empty1.jpg")
    assert single.startswith("text.jpg: ")


def test_the_limit_on_megapixels_holds_for_every_file_that_is_given(photos, tmp_path):
    large = write_image(
        tmp_path / "large.jpg", read_image(photos / "0.jpg").repeat(4, 0).repeat(4, 1)
    )
    rest = photos, "-o", tmp_path / "out", "--max-megapixels", 1
    assert "limit of 1 " in refused("fix", *rest, "--edited", f"0.jpg={large}")
    assert "limit of 1 " in refused("constancy", "fix", *rest, "--reference", large)


@pytest.mark.parametrize(
    ("command", "output"),
    [("match", "o.jpg"), ("constancy train", "o.npz"), ("matchability train", "o.json")],
)
def test_each_command_that_names_the_limit_takes_it(command, output, photos, tmp_path):
    given = [photos / "0.jpg", photos / "1.jpg"] if command == "match" else [photos]
    rest = "-o", tmp_path / output, "--max-megapixels", 0.01
    assert "limit of 0.01 " in refused(*command.split(), *given, *rest)

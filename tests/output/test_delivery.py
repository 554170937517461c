"""The output folder is a delivery: nothing in it is lost, leaked or stale without a word."""

import base64
import hashlib
import io
import json
import os
import re
import shutil
import stat
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import PIL.Image
import pillow_heif
import pytest

import samelight as sl
from benchmarks.scenes import relight, sample
from samelight.photos.files import FilePhoto
from tests.edits.test_choices import delivered, leave_out
from tests.helpers import contents, outcomes, read_image, refused, run, write_image
from tests.photos.test_metadata import PACKET
from tests.platforms import needs_modes


@pytest.fixture
def out(photos, tmp_path):
    assert run("fix", photos, "-o", tmp_path / "out").status == 0
    return tmp_path / "out"


def visible(folder):
    return {name: data for name, data in contents(folder).items() if not name.startswith(".")}


def retag(path):
    path.write_bytes(path.read_bytes() + b"rated")


def as_released(out):
    """The ledger of version 1."""
    lines = (
        "\n" + json.dumps({"name": name, "sha256": hashlib.sha256(data).hexdigest()})
        for name, data in visible(out).items()
    )
    (out / ".samelight-written.jsonl").write_text("".join(lines))


@pytest.mark.parametrize("prepare", [str, as_released])
@pytest.mark.parametrize("card", ["another", "same"])
def test_another_album_replaces_and_withdraws_nothing(photos, out, tmp_path, views, card, prepare):
    prepare(out)
    before, other = visible(out), photos if card == "same" else tmp_path / "other"
    for index in range(3):
        # The same view under the same name is the hardest case, but in one place it is one photo.
        image = np.rot90(views[1][index]) if card == "same" else relight(views[1][index], -0.3)
        write_image(other / f"{index}.jpg", np.ascontiguousarray(image))
    leave_out(other, "2.jpg")
    status, messages = run("fix", other, "-o", out)
    assert (status, visible(out)) == (2, before)
    assert "0.jpg in the output folder belongs to another album" in messages
    assert run("fix", other, "-o", out, "--overwrite").status == 0
    assert visible(out)["0.jpg"] != before["0.jpg"]
    assert visible(out)["2.jpg"] == before["2.jpg"]


def test_an_album_that_shares_one_photo_is_still_another(photos, out, tmp_path):
    before = visible(out)
    write_image(tmp_path / "other/a.jpg", sample("flower"))
    shutil.copy(photos / "1.jpg", tmp_path / "other/b.jpg")
    status, messages = run("fix", tmp_path / "other", "-o", out)
    assert before.items() < visible(out).items()
    assert (status, "samelight-result.json in the output folder belongs" in messages) == (1, True)


@pytest.mark.parametrize("prepare", [str, as_released])
@pytest.mark.parametrize("change", ["moved", "retagged", "culled", "no result"])
def test_the_same_album_resumes(photos, out, tmp_path, change, prepare):
    if change == "no result":
        (out / "samelight-result.json").unlink()
    prepare(out)
    before = visible(out)
    if change == "moved":
        photos = photos.rename(tmp_path / "moved")
    for index in {"retagged": range(3), "moved": [1]}.get(change, ()):
        retag(photos / f"{index}.jpg")
    if change == "culled":
        (photos / "0.jpg").unlink()
    assert run("fix", photos, "-o", out, "--strength", "0.5").status == 0
    assert visible(out)["1.jpg"] != before["1.jpg"]


@pytest.mark.parametrize("prepare", [str, as_released])
def test_a_renamed_photos_copy_goes_and_one_that_may_be_the_last_is_named(
    photos, tmp_path, prepare
):
    out = tmp_path / "out"
    for name in ("0.xmp", "1.xmp"):
        (photos / name).write_bytes(PACKET)
    run("fix", photos, "-o", out)
    prepare(out)
    for suffix in (".jpg", ".xmp"):
        (photos / f"0{suffix}").rename(photos / f"9{suffix}")
        (photos / f"1{suffix}").unlink()
    assert "Would withdraw" in run("fix", photos, "-o", out, "--dry-run").messages
    assert (out / "0.jpg").exists()
    for _ in range(2):
        status, messages = run("fix", photos, "-o", out, "--overwrite")
        assert (status, delivered(out)) == (0, ["1.jpg", "2.jpg", "9.jpg"])
        assert re.search(r"Still in .*gone.*: 1\.jpg, 1\.xmp\.", messages)
    assert not (out / "0.xmp").exists()


def test_excluded_and_retouched_copies_are_named(photos, out):
    write_image(out / "2.jpg", sample("flower"))
    leave_out(photos, "2.jpg")
    messages = run("fix", photos, "-o", out, "--exclude", "1.jpg").messages
    assert re.search(r"Still in .*: 1\.jpg", messages)
    assert re.search(r"Still in .*not as samelight wrote it\): 2\.jpg", messages)


def test_a_photo_that_is_left_out_and_renamed_is_withdrawn(photos, out):
    leave_out(photos, "1.jpg")
    (photos / "1.jpg").rename(photos / "reject.jpg")
    assert "Withdrew" in run("fix", photos, "-o", out).messages
    assert delivered(out) == ["0.jpg", "2.jpg"]


def test_a_copy_stays_if_its_original_went_after_it_was_matched(photos, out):
    album = sl.Album(photos)
    album.leave_out("1.jpg")
    result = album.solve()
    (photos / "1.jpg").unlink()
    assert "1.jpg" in result.save(out).notes[-1]
    assert (out / "1.jpg").exists()


def test_a_photo_that_changes_format_is_there_once(photos, tmp_path, views):
    pillow_heif.from_pillow(PIL.Image.fromarray(views[1][3])).save(photos / "p.heic")
    for reference, name in (("0.jpg", "p.jpg"), ("p.heic", "p.heic"), ("0.jpg", "p.jpg")):
        run("fix", photos, "-o", tmp_path / "out", "--reference", reference)
        assert [path.name for path in (tmp_path / "out").glob("p.*")] == [name]


@pytest.mark.parametrize("is_deleted", [False, True])
def test_the_last_copy_of_a_retouched_file_is_kept(photos, tmp_path, views, is_deleted):
    warm, out = write_image(tmp_path / "warm.jpg", relight(views[1][0], 0.3)), tmp_path / "out"
    data = warm.read_bytes()
    run("fix", photos, "-o", out, "--edited", f"0.jpg={warm}")
    if is_deleted:
        warm.unlink()
    assert run("fix", photos, "-o", out).status == is_deleted
    assert ((out / "0.jpg").read_bytes() == data) == is_deleted


def test_exports_are_deliveries_too(photos, out, tmp_path):
    export = "export", out, "--format", "pp3", "-o", out
    assert "Still in" not in run(*export).messages
    (photos / "0.jpg").rename(photos / "9.jpg")
    assert re.search(r"Still in .*0\.jpg\.pp3", run("fix", photos, "-o", out).messages)
    run(*export)
    assert sorted(path.name for path in out.glob("*.pp3")) == [
        "1.jpg.pp3",
        "2.jpg.pp3",
        "9.jpg.pp3",
    ]


def test_one_run_at_a_time_writes_to_a_folder(photos, tmp_path):
    messages = []

    def second_run(stage, done, total):
        if (stage, done) == ("Writing", 1):
            messages.append(refused("fix", photos, "-o", tmp_path / "out", "--strength", "0.5"))

    sl.Album(photos, progress=second_run).solve().save(tmp_path / "out")
    assert "Another run is writing" in messages[0]
    assert delivered(tmp_path / "out") == ["0.jpg", "1.jpg", "2.jpg"]


@needs_modes
@pytest.mark.parametrize("private", ["", "1.jpg"])
def test_nothing_is_more_readable_than_its_originals(photos, tmp_path, private):
    (photos / "1.xmp").write_bytes(PACKET)
    (photos / private).chmod(0o600 if private else 0o700)
    run("fix", photos, "-o", tmp_path / "out")
    run("export", tmp_path / "out", "--format", "xmp", "-o", tmp_path / "xmp")
    run("match", photos / "0.jpg", photos / "1.jpg", "-o", tmp_path / "match.jpg")
    names = "out", "out/1.jpg", "out/1.xmp", "out/samelight-report.html", "xmp/1.jpg", "match.jpg"
    assert [stat.S_IMODE((tmp_path / name).stat().st_mode) & 0o077 for name in names] == [0] * 6
    if private:
        assert (tmp_path / "out/0.jpg").stat().st_mode == (photos / "0.jpg").stat().st_mode


def test_the_ledger_tells_no_path_and_leads_nowhere_else(photos, out, tmp_path):
    ledger = out / ".samelight-written.jsonl"
    assert tmp_path.name not in ledger.read_text()
    shutil.copy(out / "1.jpg", tmp_path / "outside.jpg")
    ledger.write_text(
        ledger.read_text().replace('{"name": "1.jpg", "sha', '{"name": "../outside.jpg", "sha')
        + "\n[1]\n{"
    )
    leave_out(photos, "1.jpg")
    run("fix", photos, "-o", out)
    assert (tmp_path / "outside.jpg").exists()


def test_the_report_shows_no_part_that_the_retoucher_cropped_away(photos, tmp_path, views):
    image = views[1][0].copy()
    image[:, :60] = 255, 0, 255
    write_image(photos / "0.jpg", image)
    cropped = write_image(tmp_path / "cropped.jpg", relight(image[:, 80:], 0.3))
    run("fix", photos, "-o", tmp_path / "out", "--edited", f"0.jpg={cropped}")
    report = (tmp_path / "out/samelight-report.html").read_text(encoding="utf-8")
    pictures = [
        read_image(io.BytesIO(base64.b64decode(each)))
        for each in re.findall('base64,(.*?)"', report)
    ]
    assert len(pictures) >= 5
    assert not any(
        (abs(each - np.array([255, 0, 255])).max(axis=2) < 60).any() for each in pictures
    )


def test_an_unforeseen_error_in_writing_costs_one_photo(photos, tmp_path, monkeypatch):
    def render(photo, *arguments, real=FilePhoto.render):
        return 1 / 0 if photo.name == "1.jpg" else real(photo, *arguments)

    monkeypatch.setattr(FilePhoto, "render", render)
    status, messages = run("fix", photos, "-o", tmp_path / "out")
    assert (status, delivered(tmp_path / "out")) == (1, ["0.jpg", "2.jpg"])
    assert "1.jpg: an unforeseen error occurred (ZeroDivisionError" in messages


def test_a_file_that_a_virus_scanner_holds_for_a_moment_is_written(photos, tmp_path, monkeypatch):
    seen = set()

    def replace(source, target, real=os.replace):
        if source not in seen:
            seen.add(source)
            raise PermissionError(13, "The file is being used by another process")
        real(source, target)

    monkeypatch.setattr(os, "replace", replace)
    assert run("fix", photos, "-o", tmp_path / "out").status == 0


def test_a_drive_that_numbers_no_files_is_still_safe(photos, out, monkeypatch):
    def unnumbered(path, real=Path.stat, **options):
        status = real(path, **options)
        fields = {name: getattr(status, name) for name in dir(status) if name.startswith("st_")}
        return SimpleNamespace(**fields | {"st_ino": 0})

    monkeypatch.setattr(Path, "stat", unnumbered)
    assert run("fix", photos, "-o", out).status == 0
    assert "originals" in refused("fix", photos, "-o", photos / ".." / "photos", "--overwrite")


def test_originals_on_another_drive_have_no_relative_path(photos, tmp_path, monkeypatch):
    def relpath(*_):
        raise ValueError("path is on mount 'D:', start on mount 'C:'")

    monkeypatch.setattr(os.path, "relpath", relpath)
    sl.Album(photos).solve().save(tmp_path / "out")
    monkeypatch.undo()
    assert "source" not in outcomes(tmp_path / "out")["0.jpg"]


def test_a_name_that_is_too_long_is_one_clear_line(photos, tmp_path):
    assert "cannot be written" in refused("fix", photos, "-o", tmp_path / ("x" * 300) / "out")


@pytest.mark.parametrize(("second", "status"), [("00", 0), ("09", 1)])
def test_the_capture_time_tells_a_changed_original_from_a_new_one(
    photos, tmp_path, views, second, status
):
    def shoot(image, second):
        exif = PIL.Image.Exif()
        exif[306] = f"2026:05:01 12:00:{second}"
        write_image(photos / "1.jpg", image, exif=exif)

    shoot(views[1][1], "00")
    run("fix", photos, "-o", tmp_path / "out")
    shoot(views[1][1][:, 100 * (1 - status) :], second)
    assert run("fix", photos, "-o", tmp_path / "out").status == status


@pytest.mark.parametrize("prepare", [str, as_released])
@pytest.mark.parametrize("format", ["cube", "xmp"])
@pytest.mark.parametrize("is_deleted", [False, True])
def test_a_left_out_photos_export_is_withdrawn(photos, out, tmp_path, format, prepare, is_deleted):
    export = "export", out, "--format", format, "-o", tmp_path / "export"
    run(*export)
    prepare(tmp_path / "export")
    leave_out(photos, "1.jpg")
    run("fix", photos, "-o", out)
    if is_deleted:
        (photos / "1.jpg").unlink()
    status, messages = run(*export)
    # Version 1 does not tell which photo a table was made from.
    stays = is_deleted or (format, prepare) == ("cube", as_released)
    assert (status, any((tmp_path / "export").glob("1.*"))) == (0, stays)
    assert re.search(rf"{'Still in' if stays else 'Withdrew'} .*: 1\.jpg", messages)


def test_an_export_keeps_the_last_copy_of_a_sidecar(photos, out, tmp_path):
    export = "export", out, "--format", "xmp", "-o", tmp_path / "export"
    (photos / "1.xmp").write_bytes(PACKET)
    run(*export)
    (photos / "1.xmp").unlink()
    assert re.search(r"Still in .*gone.*: 1\.xmp", run(*export).messages)
    assert (tmp_path / "export/1.xmp").read_bytes() == PACKET


def test_the_sidecars_that_the_release_exported_are_renewed(photos, tmp_path, views):
    pillow_heif.from_pillow(PIL.Image.fromarray(views[1][3])).save(photos / "p.heic")
    export = "export", tmp_path / "out", "--format", "xmp", "-o", tmp_path / "export"
    run("fix", photos, "-o", tmp_path / "out")
    run(*export)
    as_released(tmp_path / "export")
    before = (tmp_path / "export/p.xmp").read_bytes()
    run("fix", photos, "-o", tmp_path / "out", "--strength", "0.5")
    assert run(*export).status == 0
    assert (tmp_path / "export/p.xmp").read_bytes() != before


def test_export_tells_a_changed_original_from_a_missing_one(photos, out, tmp_path):
    retag(photos / "1.jpg")
    messages = run("export", out, "--format", "xmp", "-o", tmp_path / "export").messages
    assert "1.jpg: its original has changed" in messages


@pytest.mark.parametrize("change", ["moved", "renamed"])
def test_an_album_whose_photos_were_all_rated_is_the_same(photos, tmp_path, views, change):
    for index in range(3):
        exif = PIL.Image.Exif()
        exif[306] = f"2026:05:01 12:0{index}:00"
        write_image(photos / f"{index}.jpg", views[1][index], exif=exif)
    run("fix", photos, "-o", tmp_path / "out")
    for path in list(photos.glob("*.jpg")):
        retag(path)
        if change == "renamed":
            path.rename(path.with_stem(f"party {path.stem}"))
    if change == "moved":
        photos = photos.rename(tmp_path / "moved")
    status, messages = run("fix", photos, "-o", tmp_path / "out", "--strength", "0.5")
    assert (status, "another album" in messages) == (0, False)


def test_a_file_in_the_way_is_named_once(photos, out):
    write_image(out / "2.jpg", sample("flower"))
    messages = run("fix", photos, "-o", out).messages
    assert ("so it was kept" in messages, "Still in" in messages) == (True, False)


def test_the_demo_renews_the_picture_that_the_release_made(tmp_path):
    picture = write_image(tmp_path / "demo/before-and-after.jpg", sample("flower"))
    write_image(tmp_path / "demo/before/china_1.jpg", sample("china"))
    as_released(tmp_path / "demo")
    before = picture.read_bytes()
    assert run("demo", "-o", tmp_path / "demo").status == 0
    assert picture.read_bytes() != before


def test_a_dry_run_skips_only_the_sidecar_that_is_in_the_way(photos, out):
    (photos / "1.xmp").write_bytes(PACKET)
    (out / "1.xmp").write_bytes(b"someone else's")
    dry, real = (run("fix", photos, "-o", out, *more) for more in (["--dry-run"], []))
    assert dry.status == real.status == 1
    assert "Would write 3 photos" in dry.messages
    assert "1.xmp" in dry.messages


def test_a_retouched_copy_keeps_the_way_its_sidecars_are_named(photos, tmp_path):
    copy = write_image(tmp_path / "edit.jpg", relight(read_image(photos / "0.jpg"), 0.3))
    for name in ("edit.xmp", "edit.jpg.xmp"):
        (tmp_path / name).write_bytes(PACKET)
    run("fix", photos, "-o", tmp_path / "out", "--edited", f"0.jpg={copy}")
    assert {path.name for path in (tmp_path / "out").glob("*.xmp")} == {"0.xmp", "0.jpg.xmp"}

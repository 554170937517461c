"""What `apply`, `export` and saving say when they cannot do a photo names the true cause."""

import pytest

import samelight as sl
from samelight.photos.files import FilePhoto
from tests.edits.test_choices import leave_out
from tests.helpers import contents, refused, run
from tests.photos.test_metadata import PACKET


def test_apply_says_why_the_result_has_nothing_for_a_photo(photos, tmp_path):
    whole = (photos / "1.jpg").read_bytes()
    (photos / "1.jpg").write_bytes(whole[:2000])
    leave_out(photos, "2.jpg")
    run("fix", photos, "-o", tmp_path / "out")
    (photos / "1.jpg").write_bytes(whole)
    said = run("apply", tmp_path / "out", photos, "-o", tmp_path / "again").messages
    assert "1.jpg: the result has no correction for it, since it was skipped then (the" in said
    assert "Left out" in said
    assert "has its name" not in said
    assert "left out" in refused("apply", tmp_path / "out", photos / "2.jpg", "-o", tmp_path / "x")


def test_a_file_that_vanished_is_not_blamed_on_the_output(photos, tmp_path, monkeypatch):
    (photos / "0.xmp").write_bytes(PACKET)
    result, render = sl.Album(photos).solve(), FilePhoto.render
    (photos / "0.xmp").unlink()
    (photos / "1.jpg").unlink()

    def render_and_vanish(photo, *arguments):
        rendered = render(photo, *arguments)
        photo.path.unlink()
        return rendered

    monkeypatch.setattr(FilePhoto, "render", render_and_vanish)
    with pytest.warns(sl.errors.LeftAloneWarning):
        saved = result.save(tmp_path / "out")
    assert [line.partition(" (")[0] for line in saved.problems] == [
        "0.xmp: the file is not there",
        "1.jpg: the file is not there",
    ]
    assert [photo.output for photo in saved.photos] == ["0.jpg", None, "2.jpg"]


@pytest.mark.parametrize("format", ["cube", "pp3", "xmp"])
def test_an_export_into_the_album_is_refused_however_that_is_found(format, photos, tmp_path):
    run("fix", photos, "-o", tmp_path / "out")
    before, command = contents(photos), ["export", tmp_path / "out", "--format", format]
    assert refused(*command, "-o", photos) == refused(*command, "-o", photos, "--photos", photos)
    assert contents(photos) == before
    assert run(*command, "-o", photos / "exports").status == 0

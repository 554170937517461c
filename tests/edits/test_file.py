import json

import pytest

import samelight as sl
from benchmarks.scenes import sample
from samelight.edits.edit import Edit
from tests.helpers import outcomes, refused, run, write_image


def change(folder, decide=lambda choices: choices):
    sl.Album(folder).edits_store(home=folder / "samelight-edits.json").change(decide)


def edits_by_name(folder):
    album = sl.Album(folder)
    album.load_edits(folder / "samelight-edits.json")
    return {
        album.names[index]: edit.exposure for index, edit in album.choices.edits.items()
    }, album.choices.cuts


@pytest.fixture
def edited(photos):
    change(photos, lambda choices: choices.with_edit(1, Edit(exposure=0.5)).with_cut(1, 2))
    return photos


def test_edits_follow_a_photo_that_is_renamed_or_retagged(edited):
    (edited / "1.jpg").write_bytes((edited / "1.jpg").read_bytes() + b"new tags")
    assert edits_by_name(edited) == ({"1.jpg": 0.5}, {(1, 2)})
    change(edited)
    (edited / "1.jpg").rename(edited / "z.jpg")
    assert edits_by_name(edited) == ({"z.jpg": 0.5}, {(1, 2)})


def test_edits_wait_for_an_absent_photo_and_pass_over_its_namesake(edited, tmp_path):
    (edited / "1.jpg").rename(tmp_path / "away.jpg")
    write_image(edited / "1.jpg", sample("flower"))
    change(edited, lambda choices: choices.with_edit(0, Edit(exposure=-1)))
    with pytest.warns(sl.ChoiceWarning, match=r"match no photo here: 1\.jpg"):
        assert edits_by_name(edited) == ({"0.jpg": -1}, set())
    (tmp_path / "away.jpg").replace(edited / "1.jpg")
    assert edits_by_name(edited) == ({"0.jpg": -1, "1.jpg": 0.5}, {(1, 2)})


def test_fix_uses_the_file_and_says_so(edited, tmp_path):
    assert "Using the edits in" in run("fix", edited, "-o", tmp_path / "out").messages
    assert outcomes(tmp_path / "out")["1.jpg"]["outcome"] == "reference"
    assert "edits" not in run("fix", edited, "-o", tmp_path / "out", "--no-edits").messages.replace(
        str(tmp_path), ""
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_by_a_text_editor_reads_the_same(edited, encoding):
    file = edited / "samelight-edits.json"
    file.write_text(file.read_text(), encoding, newline="\r\n")
    assert edits_by_name(edited)[0] == {"1.jpg": 0.5}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("{", "damaged"),
        ("[]", "damaged"),
        (json.dumps({"format_version": 3}), "newer"),
        (json.dumps({"format_version": 1, "photos": [{"name": 3}]}), "damaged"),
        (
            json.dumps({"format_version": 1, "photos": [{"name": "a", "edit": {"exposure": 99}}]}),
            "exposure",
        ),
        (json.dumps({"format_version": 1, "photos": [], "cuts": [[0, 1]]}), "damaged"),
        ('{"format_version": 1, "photos": [{"name": "a", "leftout": true}]}', "'left_out'?"),
        ('{"format_version": 1, "photos": [], "cut": []}', "'cuts'?"),
        ('{"format_version": 1, "photos": [], "settings": {"strenght": 1}}', "'strength'?"),
        ('{"format_version": 1, "photos": [{"name": "a"}], "photos": []}', "twice"),
    ],
)
def test_a_damaged_or_newer_file_is_left_as_it_is(photos, tmp_path, content, cause):
    (photos / "samelight-edits.json").write_text(content)
    assert cause in refused("fix", photos, "-o", tmp_path / "out")
    assert cause in refused("edit", photos, "--no-browser")
    assert (photos / "samelight-edits.json").read_text() == content

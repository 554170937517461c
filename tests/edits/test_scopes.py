import json
from dataclasses import astuple

import numpy as np
import pytest

import samelight as sl
from benchmarks.problems import share_of_edit, simulated_links, simulated_solve
from benchmarks.scenes import difference, relight, sample, saturate, spoiled_views
from samelight.edits.choices import PhotoChoices
from samelight.edits.edit import Edit
from samelight.edits.file import EDITS_NAME, Entry, StoredEdits
from samelight.photos.identity import Identity
from tests.helpers import read_image, refused, run, write_image


@pytest.fixture
def album(views):
    """Groups of three and of two, and a photo on its own."""
    return sl.Album([*views[1][:3], *spoiled_views(sample("coffee"), 2)[1], sample("flower")])


def stops_added(album, plain):
    """To a dark grey, by the edits."""
    before, after = (
        np.array([photo.correction.on_colors(np.full(3, 0.3)).mean() for photo in each.photos])
        for each in (plain, album.solve())
    )
    return 2.4 * np.log2((after + 0.055) / (before + 0.055))


@pytest.mark.parametrize(("scope", "count"), [("photo", 1), ("linked", 3), ("album", 6)])
def test_an_edit_reaches_its_scope_and_no_other_photo(album, scope, count):
    automatic = album.solve().images()
    album.edit(0, exposure=-0.5, scope=scope)
    result = album.solve()
    for place, (image, plain) in enumerate(zip(result.images(), automatic, strict=True)):
        if place < count:
            assert difference(image, relight(plain, -0.5)) < 0.5
        else:
            np.testing.assert_array_equal(image, plain)
    assert list(map(astuple, result.edits)) == [("0", scope, count, 0, 6 - count)]


def test_an_edited_photo_has_its_own_edit_and_no_other(album):
    plain = album.solve()
    album.edit(0, exposure=0.4)
    album.edit(1, exposure=-1, scope="photo")
    album.edit(3, exposure=0.2, scope="album")
    assert stops_added(album, plain) == pytest.approx([0.4, -1, 0.4, 0.2, 0.2, 0.2], abs=0.02)


def test_two_edits_of_the_album_keep_their_groups_and_share_the_rest(album):
    plain = album.solve()
    album.edit(0, exposure=0.2, scope="album")
    album.edit(3, exposure=0.6, scope="album")
    assert stops_added(album, plain) == pytest.approx([0.2] * 3 + [0.6] * 2 + [0.4], abs=0.02)


def test_an_edit_of_the_album_spares_pins_and_does_not_count_what_is_left_out(album):
    album.pin(1)
    album.leave_out(4)
    album.edit(0, exposure=0.5, scope="album")
    result = album.solve(reach=0)
    assert not result[1].correction.stages
    assert astuple(result.edits[0])[2:] == (4, 0, 1)


def test_a_retouch_of_one_photo_leaves_the_others_as_they_were(album, views):
    album.edit(1, exposure=0.3)
    expected, copy = album.solve().images(), relight(views[1][0], [-0.2, -0.5, -0.9])
    album.edit_from(0, copy)
    album.edit_from(0, copy, scope="photo")
    result = album.solve()
    for image, wanted in zip(result.images(), [copy, *expected[1:]], strict=True):
        np.testing.assert_array_equal(image, wanted)
    assert difference(result[0].correction.apply(views[1][0]), copy) < 0.5


def test_followers_of_a_retouch_match_it_whatever_the_album_takes(album, views):
    album.edit_from(0, relight(views[1][0], -0.5))
    plain = album.solve()
    album.edit(3, exposure=0.5, scope="album")
    assert stops_added(album, plain) == pytest.approx([0] * 3 + [0.5] * 3, abs=0.02)


def test_a_black_and_white_photo_takes_only_the_tones_of_the_albums_edit(views):
    album = sl.Album([views[0][0], saturate(sample("flower"), 0)])
    album.edit(0, exposure=0.5, temperature=1, scope="album")
    gray = album.solve()[1].correction.on_colors(np.full(3, 0.4))
    assert np.ptp(gray) < 1e-6
    assert gray[0] > 0.45


def test_scopes_in_a_sequence():
    shots = [sample(name)[:240, :320] for name in ("china", "coffee") for _ in range(8)]
    album = sl.Album(shots, sequence=True)
    plain = album.solve()
    album.edit(2, exposure=0.5, scope="album")
    album.edit(4, exposure=-0.5, scope="photo")
    assert stops_added(album, plain) == pytest.approx(0.5 - (np.arange(16) == 4), abs=0.02)


@pytest.mark.parametrize(("kind", "share"), [("palette", 1), ("backdrop", 1), ("texture", 0)])
def test_an_edit_crosses_a_palette_or_backdrop_but_not_one_small_object(kind, share):
    links, palettes, _ = simulated_links(
        np.random.default_rng(0), np.array([(0, 1), (1, 2), (2, 3)])
    )
    links.coverage[:] = [[0.4], [0.02], [0.4]]
    links = type(links)(**vars(links) | {"kinds": np.array(["texture", kind, "texture"])})
    solve = simulated_solve(links, palettes)
    assert share_of_edit(solve, 0, [2, 3]) == pytest.approx(share, abs=0.1)


@pytest.mark.parametrize(("scope", "version"), [("photo", 2), ("linked", 1), ("album", 2)])
def test_a_scope_is_stored_in_the_lowest_version_that_holds_it(photos, tmp_path, scope, version):
    own = PhotoChoices(edit=Edit.checked(exposure=1, scope=scope))
    entry = Entry(Identity("0.jpg", None, None), own)
    (photos / EDITS_NAME).write_bytes(StoredEdits([entry]).encode())
    document = json.loads((photos / EDITS_NAME).read_text())
    assert document["format_version"] == version
    assert ("scope" in document["photos"][0]["edit"]) == (version == 2)
    album = sl.Album(photos)
    album.load_edits()
    assert album.solve().edits[0].scope == scope


def test_the_command_takes_a_scope_and_says_what_was_reached(photos, tmp_path, views):
    write_image(photos / "alone.png", sample("flower"))
    others = len(list(photos.glob("*.jpg")))
    copy = write_image(tmp_path / "dark.png", relight(views[1][0], -1))
    command = "fix", photos, "-o", tmp_path / "out", "--edited", f"0.jpg={copy}"
    assert f"reached {others} photos, and did not reach 1." in run(*command).messages
    assert "did not reach 0." in run(*command, "--scope", "album").messages
    assert difference(read_image(tmp_path / "out/alone.png"), relight(sample("flower"), -1)) < 1
    status, messages = run(*command, "--scope", "all")
    assert status == 2
    assert "album" in messages
    assert "--edited" in refused(*command[:4], "--scope", "album")


@pytest.mark.parametrize("scope", ["all", None, 1, ["photo"]])
def test_a_bad_scope_is_refused(album, scope):
    with pytest.raises(sl.SamelightError, match="photo, linked or album"):
        album.edit(0, exposure=1, scope=scope)

"""Windows refuses a file that another program holds, as others refuse one by its mode."""

from contextlib import contextmanager

import pytest

from tests.helpers import contents, outcomes, run

_winapi = pytest.importorskip("_winapi", reason="only Windows lets a program hold a file")
SHARE_NOTHING = 0


@contextmanager
def held(path):
    handle = _winapi.CreateFile(
        str(path), _winapi.GENERIC_READ, SHARE_NOTHING, 0, _winapi.OPEN_EXISTING, 0, 0
    )
    try:
        yield
    finally:
        _winapi.CloseHandle(handle)


def test_a_held_photo_costs_only_itself(photos, tmp_path):
    with held(photos / "2.jpg"):
        status, messages = run("fix", photos, "-o", tmp_path / "out")
    assert status == 1
    assert "2.jpg: it cannot be read" in messages
    assert "Wrote 2 photos" in messages
    assert outcomes(tmp_path / "out")["2.jpg"]["outcome"] == "skipped"


def test_a_held_copy_is_named_and_stays_whole(photos, tmp_path):
    out = tmp_path / "out"
    run("fix", photos, "-o", out, "--reference", "0.jpg")
    before = contents(out)
    again = ("fix", photos, "-o", out, "--reference", "2.jpg")
    with (out / "1.jpg").open("rb"):  # as a viewer does, which forbids replacing it
        status, messages = run(*again)
    assert status != 0
    assert "1.jpg" in messages
    assert (out / "1.jpg").read_bytes() == before["1.jpg"]
    assert not list(out.glob("*.part"))
    assert run(*again).status == 0
    assert (out / "1.jpg").read_bytes() != before["1.jpg"]

"""In a real browser, the editor never claims to have saved what it has not."""

import json
import signal
import sys

import pytest
from playwright.sync_api import expect

from tests.editor.driving import export, open_page, settle
from tests.helpers import read_image, write_image

# Holds each change back while the file `hold` exists.
HELD_CHANGES = """
import os, time
from samelight.editor.session import Session
act = Session.act
def held(self, request):
    while os.path.exists({hold!r}):
        time.sleep(0.02)
    return act(self, request)
Session.act = held
"""
ENDLESS_EXPORT = """
import time
from samelight.output import saving
saving.save = lambda *arguments, **options: time.sleep(600)
"""


@pytest.fixture
def open_editor(start_editor, browser, photos):
    def start(prelude=""):
        address, process = start_editor(photos, prelude=prelude)
        return open_page(browser, address), process

    return start


def stored(photos):
    return json.loads((photos / "samelight-edits.json").read_text())["photos"][0]


def test_changes_after_the_server_stopped_are_shown_as_unsaved(open_editor):
    page, process = open_editor()
    expect(page.locator("#saving")).to_have_text("All saved")
    process.kill()
    expect(page.locator("#notice")).to_contain_text("nothing more can be saved")
    page.get_by_label("Exposure").fill("1")
    page.locator("#pin").click()
    expect(page.get_by_role("alert")).to_contain_text("2 changes are not saved")
    expect(page.locator("#saving")).to_have_text("Not saved")


def test_a_change_that_cannot_be_stored_is_tried_again(open_editor, photos, tmp_path):
    page, _ = open_editor()
    obstacle = photos / "samelight-edits.json"
    obstacle.mkdir()
    page.locator("#leave-out").click()
    expect(page.get_by_role("alert")).to_contain_text("1 change is not saved")
    export(page, tmp_path / "out")
    expect(page.locator("#export-fault")).to_contain_text("Nothing was exported")
    obstacle.rmdir()
    expect(page.get_by_role("alert")).to_be_hidden()
    assert stored(photos)["left_out"]
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("leaving", ["reload", "close"])
def test_leaving_the_page_asks_first_and_loses_no_change(open_editor, photos, tmp_path, leaving):
    hold, asked = tmp_path / "hold", []
    page, _ = open_editor(HELD_CHANGES.format(hold=str(hold)))
    address = page.url
    page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.accept()))
    hold.touch()
    for value in ("0.5", "1"):
        page.get_by_label("Exposure").fill(value)
    page.locator("#pin").click()
    if leaving == "reload":
        page.reload()
    else:
        with page.expect_event("close"):
            page.close(run_before_unload=True)
        page = page.context.new_page()
        page.goto(address)
    hold.unlink()
    assert asked == ["beforeunload"]
    expect(page.locator("[data-badge='pinned, edited']")).to_have_count(1)
    expect(page.get_by_label("Exposure")).to_have_value("1")
    assert stored(photos)["edit"]["exposure"] == 1


def test_a_notice_goes_with_its_cause(open_editor, tmp_path):
    page, _ = open_editor()
    page.route("**/api/status", lambda route: route.abort())
    expect(page.locator("#notice")).to_contain_text("has stopped")
    page.unroute("**/api/status")
    expect(page.locator("#notice")).to_be_hidden()
    export(page, tmp_path / "out")
    expect(page.locator("#notice")).to_contain_text("Wrote 3 of 3")
    page.locator("#pin").click()  # the folder is now out of date
    expect(page.locator("#notice")).to_be_hidden()


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C cannot be sent to one process")
def test_ctrl_c_during_an_export_says_that_it_is_unfinished(open_editor, tmp_path):
    page, process = open_editor(ENDLESS_EXPORT)
    export(page, tmp_path / "out")
    expect(page.locator("#notice progress")).to_be_visible()
    process.send_signal(signal.SIGINT)
    assert f"export to {tmp_path / 'out'} is not finished" in process.communicate()[1]
    assert process.returncode == 130
    expect(page.locator("#notice")).to_contain_text("export was cut short")


def test_pinning_keeps_an_edit(open_editor, photos):
    page, _ = open_editor()
    page.get_by_label("Exposure").fill("1")
    page.locator("#pin").click()
    settle(page)
    assert (stored(photos)["pinned"], stored(photos)["edit"]["exposure"]) == (True, 1)


def test_the_notes_of_fix_are_shown(open_editor, photos, tmp_path):
    (photos / "0.CR2").touch()
    write_image(tmp_path / "out/1.jpg", read_image(photos / "2.jpg"))
    page, _ = open_editor()
    expect(page.get_by_label("Notes")).to_contain_text("0.CR2: its JPEG twin")
    export(page, tmp_path / "out")
    for line in ("Wrote 2 of 3", "0.CR2: its JPEG twin", "1.jpg: "):
        expect(page.locator("#notice")).to_contain_text(line)
    page.locator("#export").click()
    page.locator("#folder").fill(f'"{(tmp_path / "out").as_uri()}"')
    expect(page.locator("#full-path")).to_have_text(str(tmp_path / "out"))
    page.get_by_label("--overwrite").check()
    page.keyboard.press("Enter")
    expect(page.locator("#notice")).to_contain_text("Wrote 3 of 3")


def test_an_export_may_have_one_format_and_quality(open_editor, tmp_path):
    page, _ = open_editor()
    for name, kind, quality in ("png", "PNG", ""), ("low", "JPEG", "20"), ("high", "JPEG", "98"):
        page.locator("#export").click()
        page.get_by_label("Format").select_option(label=kind)
        if quality:
            page.get_by_label("Quality").fill(quality)
        page.locator("#folder").fill(str(tmp_path / name))
        page.keyboard.press("Enter")
        expect(page.locator("#notice")).to_contain_text(f"3 of 3 photos to {tmp_path / name}")
    assert len(list(tmp_path.glob("png/*.png"))) == 3
    low, high = ((tmp_path / name / "0.jpg").stat().st_size for name in ("low", "high"))
    assert low < high / 3


def test_an_impossible_export_folder_is_named(open_editor, tmp_path):
    page, process = open_editor()
    export(page, tmp_path / ("x" * 300))
    expect(page.locator("#export-fault, #notice").filter(has_text="x" * 300)).to_be_visible()
    process.kill()
    assert "Traceback" not in process.communicate()[1]


def test_it_runs_where_the_system_has_wrong_media_types(open_editor):
    page, _ = open_editor(
        "import mimetypes\nfor end in '.js', '.css', '.html': mimetypes.add_type('text/plain', end)"
    )
    expect(page.locator("body")).to_have_css("display", "grid")

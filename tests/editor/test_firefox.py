"""The main path in the system's Firefox, which Playwright cannot drive."""

import socket
import subprocess

import pytest
from marionette_driver import Wait, errors
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

from tests.editor.driving import decoded, stored
from tests.helpers import program, read_image, write_image


@pytest.fixture
def firefox(tmp_path, monkeypatch):
    """On a display of its own. Without one, Firefox has no WebGL."""
    binary, command = program("firefox-esr"), [program("Xvfb"), "-displayfd", "1"]
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as display:
        try:
            monkeypatch.setenv("DISPLAY", f":{display.stdout.readline().strip()}")
            options = {"prefs": {"webgl.force-enabled": True}, "gecko_log": str(tmp_path / "log")}
            driver = Marionette(port=port, bin=binary, app="fxdesktop", **options)
            driver.start_session()
            yield driver
            driver.cleanup()
        finally:
            display.terminate()


def test_a_photo_is_edited_checked_and_exported(firefox, start_editor, tmp_path, flared_views):
    wait = Wait(firefox, 30, ignored_exceptions=errors.NoSuchElementException)

    def find(selector):
        return wait.until(lambda _: firefox.find_element("css selector", selector))

    def pixels(selector):
        address = firefox.execute_script("return arguments[0].toDataURL()", [find(selector)])
        return decoded(address)[..., :3]

    def keyboard():
        return firefox.actions.sequence("key", "keyboard")

    for index, view in enumerate(flared_views):
        write_image(tmp_path / f"in/{index}.png", view)
    firefox.navigate(start_editor(tmp_path / "in")[0])
    find("[data-shows='preview 0']")
    follower = ".tile[data-index='1'] canvas:not([width='1'])"
    before, slider = pixels(follower).mean(), find("#exposure")
    mouse = firefox.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
    mouse.pointer_move(0, 0, origin=slider).pointer_down()
    mouse.pointer_move(-25, 0, origin=slider).pointer_up().perform()
    wait.until(lambda _: pixels(follower).mean() < before - 15)
    find("#pin").click()
    keyboard().key_down(Keys.CONTROL).send_keys("z").key_up(Keys.CONTROL).perform()
    keyboard().send_keys(Keys.RIGHT).perform()
    find("[data-shows='preview 1']")
    wait.until(lambda _: find("#saving").text == "All saved")
    entry = stored(tmp_path / "in")["0.png"]
    assert (entry.pinned, entry.edit.exposure < -0.5) == (False, True)
    assert find("#histogram path").get_attribute("d")

    firefox.refresh()
    find("[data-shows='preview 1']")
    preview = pixels("#corrected canvas")
    keyboard().send_keys("z").perform()
    find("[data-shows='detail 1']")
    detail = pixels("#corrected canvas + canvas")
    keyboard().send_keys("e").perform()
    find("#folder").clear()
    find("#folder").send_keys(str(tmp_path / "out"), Keys.ENTER)
    wait.until(lambda _: "Wrote 3 of 3" in find("#notice").text)
    for shown in preview, detail:
        assert abs(shown - read_image(tmp_path / "out/1.png")).max() <= 2

"""The editor in a real browser."""

import base64
import io
import json

import numpy as np
import pytest
from playwright.sync_api import expect

from benchmarks.scenes import saturate
from tests.helpers import outcomes, read_image, write_image
from tests.platforms import markup_name

MARKUP = markup_name("b <i>.png")


@pytest.fixture
def page(start_editor, browser, tmp_path, flared_views):
    for index, name in enumerate(("a.png", MARKUP, "c.png")):
        write_image(tmp_path / "in" / name, saturate(flared_views[index], 1 - index / 8))
    address, _ = start_editor(tmp_path / "in")
    page, faults = browser.new_page(viewport={"width": 1400, "height": 900}), []
    page.on("pageerror", faults.append)
    page.on(
        "request", lambda request: request.url.startswith(address) or faults.append(request.url)
    )
    page.goto(address)
    expect(page.locator("#corrected")).to_have_attribute("data-shows", "preview 0")
    page.locator("#neighbours img").last.scroll_into_view_if_needed()
    expect(page.locator(".tile canvas[width='1']")).to_have_count(0)
    for picture in page.locator("#neighbours img").all():
        expect(picture).to_have_js_property("complete", True)
    page.locator("#name").scroll_into_view_if_needed()
    yield page
    assert not faults


def pixels_of(page, selector):
    """Once all changes are through and drawn."""
    page.evaluate("async () => (await import('./store.js')).store.saved()")
    for _ in range(6):
        page.evaluate("() => new Promise(requestAnimationFrame)")
    address = page.locator(selector).evaluate("canvas => canvas.toDataURL()")
    return read_image(io.BytesIO(base64.b64decode(address.split(",")[1])))[..., :3].astype(int)


def test_thumbnails_follow_a_slider_and_it_can_be_undone(page):
    other = ".tile[data-index='2'] canvas"
    before, fetched = pixels_of(page, other), []
    page.on("request", lambda request: fetched.append(request.url))
    box = page.get_by_label("Exposure").bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + 8)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 3, box["y"] + 8, steps=5)
    assert pixels_of(page, other).mean() < before.mean() - 20
    page.mouse.up()
    page.evaluate("async () => (await import('./store.js')).store.load()")
    asked = {url.rpartition("/")[2] for url in fetched}
    assert asked <= {"store.js", "change", "status", "album", "corrections"}
    page.keyboard.press("Control+z")
    np.testing.assert_array_equal(pixels_of(page, other), before)
    page.keyboard.press("Control+Shift+z")
    assert pixels_of(page, other).mean() < before.mean() - 20


def test_the_preview_equals_the_exported_file(page, tmp_path):
    page.keyboard.press("p")
    for name, value in (("Temperature", "0.3"), ("Saturation", "0.25"), ("Contrast", "0.4")):
        page.get_by_label(name).fill(value)
    page.locator("#curve").click(position={"x": 130, "y": 60})
    page.get_by_text(MARKUP).first.click()
    expect(page.locator("#corrected")).to_have_attribute("data-shows", "preview 1")
    preview = pixels_of(page, "#corrected canvas")
    page.keyboard.press("e")
    page.locator("#folder").fill(str(tmp_path / "out"))
    page.keyboard.press("Enter")
    expect(page.locator("#notice")).to_contain_text("Wrote 3 of 3")
    kinds = [stage["kind"] for stage in outcomes(tmp_path / "out")[MARKUP]["correction"]]
    assert kinds[-3:] == ["gain_field", "curves", "saturation"]
    assert abs(preview - read_image(tmp_path / "out" / MARKUP)).max() <= 2
    page.keyboard.press("b")
    np.testing.assert_array_equal(
        pixels_of(page, "#corrected canvas"), read_image(tmp_path / "in" / MARKUP)
    )


def test_the_photos_that_set_the_look_are_marked_until_one_is_pinned(page):
    expect(page.locator(".tile[data-index='0']")).to_have_attribute("data-badge", "sets the look")
    expect(page.locator("#outcome")).to_contain_text("sets the look")
    page.keyboard.press("ArrowRight")
    page.keyboard.press("p")
    expect(page.locator("[data-badge*='sets the look']")).to_have_count(0)


def test_an_edit_does_not_fetch_the_fields_again(page):
    with page.expect_response("**/api/change") as reply:
        page.get_by_label("Exposure").fill("0.5")
    stages = json.loads(reply.value.headers["x-stages"])
    assert "gain_field" in [stage["kind"] for stage in stages[:-2]]
    assert len(reply.value.body()) <= 4 * sum(np.prod(stage["shape"]) for stage in stages[-2:])


def test_links_can_be_seen_and_cut_and_photos_left_out(page):
    cut = page.get_by_label("Cut the link to c.png")
    cut.hover()
    expect(page.locator("#unshared")).to_be_visible()
    cut.click()
    expect(page.locator("#summary")).to_contain_text("2 links")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#name")).to_have_text(MARKUP)
    page.keyboard.press("x")
    expect(page.locator("#grid h3")).to_have_text("In no group · 3")
    page.reload()
    expect(page.locator("[data-badge='left out']")).to_have_count(1)

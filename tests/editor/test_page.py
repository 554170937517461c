"""The editor in a real browser. The tests share one editor, and each starts without edits."""

import io
import json

import numpy as np
import pytest
from playwright.sync_api import expect

from benchmarks.scenes import sample, saturate
from samelight.edits.file import EDITS_NAME
from tests.editor.driving import (
    decoded,
    open_page,
    pixels_of,
    running_editor,
    select,
    settle,
    stored,
    tile,
)
from tests.helpers import read_image, write_image
from tests.platforms import markup_name

MARKUP = markup_name("b <i>.png")
LONE, NAMESAKE, DAMAGED = 3, 4, 9


@pytest.fixture(scope="module")
def editor(tmp_path_factory, flared_views):
    """Three linked photos, six that share nothing, and a damaged file."""
    folder, noise = tmp_path_factory.mktemp("album"), np.random.default_rng(0)
    for index, name in enumerate(("a.png", MARKUP, "c.png")):
        write_image(folder / name, saturate(flared_views[index], 1 - index / 8))
    flower = sample("flower")[::2, ::2]
    alpha = np.broadcast_to(np.uint8(255) * (np.arange(flower.shape[1]) > 60), flower.shape[:2])
    write_image(folder / "d.png", np.dstack([flower, alpha]))
    for name in "d", "e", "f", "g", "h":
        write_image(folder / f"more/{name}.png", noise.integers(256, size=(60, 80, 3), dtype="u1"))
    (folder / "more/z.jpg").write_bytes(b"\xff\xd8\xff")
    with running_editor(folder, "--no-cache", "--only-shared") as (address, _):
        yield address, folder


@pytest.fixture
def folder(editor):
    return editor[1]


@pytest.fixture
def page(editor, browser):
    (address, folder), faults = editor, []
    (folder / EDITS_NAME).unlink(missing_ok=True)
    browser.on("weberror", lambda error: faults.append(error.error))
    browser.on("request", lambda asked: asked.url.startswith(address) or faults.append(asked.url))
    page = open_page(browser, address)
    yield page
    settle(page)
    assert not faults


def hold(page, selector, across, down=0.5):
    """Presses the mouse on a control. Returns a function that drags it to another place there."""
    page.locator(selector).scroll_into_view_if_needed()
    box = page.locator(selector).bounding_box()

    def move(across, down=0.5):
        page.mouse.move(box["x"] + across * box["width"], box["y"] + down * box["height"], steps=3)

    move(across, down)
    page.mouse.down()
    return move


def selected(page):
    return int(page.locator(".tile[aria-selected=true]").get_attribute("data-index"))


def test_thumbnails_follow_a_slider_and_it_can_be_undone(page):
    other = ".tile[data-index='2'] canvas"
    expect(page.locator(other)).not_to_have_attribute("width", "1")
    before, fetched = pixels_of(page, other), []
    drag = hold(page, "#exposure", 1 / 2)
    page.on("request", lambda request: fetched.append(request.url))
    drag(1 / 3)
    expect(page.locator("#saving")).to_have_text("All saved")
    assert not [url for url in fetched if url.endswith(("/album", "/checks"))]
    page.mouse.up()
    assert pixels_of(page, other).mean() < before.mean() - 20
    page.keyboard.press("Control+z")
    np.testing.assert_array_equal(pixels_of(page, other), before)
    page.keyboard.press("Control+Shift+z")
    assert pixels_of(page, other).mean() < before.mean() - 20


def test_an_edit_reaches_the_photos_of_its_scope(page, folder):
    def brightness():
        return np.array([pixels_of(page, f"[data-index='{i}'] canvas").mean() for i in (0, 2, 4)])

    expect(page.locator(".tile canvas[width='1']")).to_have_count(0)
    before = brightness()
    page.get_by_role("button", name="This photo", exact=True).click()
    settle(page)
    page.get_by_label("Exposure").fill("-1")
    for scope, count in ("This photo", 1), ("Linked", 2), ("All", 3):
        page.get_by_role("button", name=scope, exact=True).click()
        assert (brightness() < before - 10).tolist() == [i < count for i in range(3)]
    assert stored(folder)["a.png"].edit.scope == "album"


def test_a_follower_shows_what_it_inherited_and_a_nudge_starts_there(page):
    page.get_by_label("Exposure").fill("-1")
    select(page, 2)
    inherited = pixels_of(page)
    assert float(page.get_by_label("Exposure").input_value()) < -0.7
    page.get_by_label("Tint").fill("0.01")
    assert abs(pixels_of(page) - inherited).max() <= 2
    expect(tile(page, 2)).to_have_attribute("data-badge", "edited")
    page.keyboard.press("Control+z")
    np.testing.assert_array_equal(pixels_of(page), inherited)
    expect(page.locator("#reset")).to_be_disabled()


def test_a_photo_can_be_kept_or_have_a_strength_of_its_own(page, folder):
    select(page, 1)
    original, corrected = read_image(folder / MARKUP), pixels_of(page)
    page.get_by_label("Its strength").fill("0.5")
    assert pixels_of(page).mean() == pytest.approx((original + corrected).mean() / 2, abs=2)
    page.get_by_label("Its strength").dblclick()
    np.testing.assert_array_equal(pixels_of(page), corrected)
    page.keyboard.press("k")
    np.testing.assert_array_equal(pixels_of(page), original)
    expect(tile(page, 1)).to_have_attribute("data-badge", "kept")


def test_two_photos_can_be_said_to_be_in_the_same_light(page):
    select(page, LONE)
    alone = pixels_of(page)
    page.keyboard.press("l")
    tile(page, 0).click()
    expect(page.locator("#neighbours li")).to_contain_text(["a.pngthe same light"])
    assert selected(page) == LONE
    assert abs(pixels_of(page) - alone).mean() > 1
    page.get_by_label("Remove the link to a.png").click()
    np.testing.assert_array_equal(pixels_of(page), alone)


def test_the_picker_makes_a_spot_grey(page):
    page.get_by_label("Temperature").fill("0.5")
    height, width, _ = (before := pixels_of(page)).shape
    sky = np.s_[height // 10 - 1 : height // 10 + 2, 3 * width // 4 - 1 : 3 * width // 4 + 2]
    assert np.ptp(before[sky].mean(axis=(0, 1))) > 20
    page.keyboard.press("w")
    hold(page, "#corrected .sheet", 3 / 4, 1 / 10)
    page.mouse.up()
    expect(page.locator("#picker")).to_have_attribute("aria-pressed", "false")
    assert np.ptp(pixels_of(page)[sky].mean(axis=(0, 1))) < 3


def test_the_photos_that_set_the_look_are_marked_until_one_is_pinned(page):
    expect(tile(page, 0)).to_have_attribute("data-badge", "sets the look")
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
    veil = page.request.get(page.locator("#unshared").evaluate("image => image.src"))
    share = page.locator("#neighbours li", has=cut).inner_text().split("shares ")[1].split("%")[0]
    opacity = read_image(io.BytesIO(veil.body()))[..., 3]
    assert 1 - opacity.mean() / opacity.max() == pytest.approx(int(share) / 100, abs=0.08)
    cut.click()
    expect(page.get_by_label("Restore the link to c.png")).to_be_visible()
    page.keyboard.press("ArrowRight")
    expect(page.locator("#name")).to_have_text(MARKUP)
    page.keyboard.press("x")
    expect(page.locator("#grid h3")).to_have_text(["In no group · 10"])
    select(page, 0)
    expect(page.locator("#outcome")).to_contain_text("links were cut")
    page.reload()
    expect(page.locator("[data-badge='left out']")).to_have_count(1)


def test_a_double_click_resets_a_slider_in_one_step(page, folder):
    slider = page.get_by_label("Contrast")
    slider.dblclick(position={"x": 20, "y": 12})
    expect(slider).to_have_value("0")
    expect(page.locator("#undo")).to_be_disabled()
    slider.fill("0.5")
    slider.dblclick(position={"x": 40, "y": 12})
    expect(slider).to_have_value("0")
    page.keyboard.press("Control+z")
    settle(page)
    assert stored(folder)["a.png"].edit.contrast == 0.5


def test_undo_during_a_drag_of_the_curve_ends_the_drag(page, folder):
    drag = hold(page, "#curve", 0.5)
    drag(0.5, 0.3)
    page.keyboard.press("Control+z")
    drag(0.6, 0.4)
    page.mouse.up()
    settle(page)
    assert not stored(folder)


def test_a_new_point_of_the_curve_takes_the_keys(page, folder):
    hold(page, "#curve", 0.5)
    page.mouse.up()
    for _ in range(5):
        page.keyboard.press("ArrowUp")
    settle(page)
    x, y = stored(folder)["a.png"].edit.curves["rgb"][1]
    assert y - x == pytest.approx(0.05, abs=0.01)
    page.keyboard.press("Backspace")
    expect(page.locator("#curve circle")).to_have_count(2)


def test_after_the_mouse_the_arrows_select_and_after_tab_they_slide(page):
    hold(page, "#tint", 0.7)
    page.mouse.up()
    page.keyboard.press("ArrowRight")
    assert selected(page) == 1
    page.get_by_label("Exposure").focus()
    page.keyboard.press("ArrowRight")
    assert selected(page) == 1
    expect(page.get_by_label("Exposure")).to_have_value("0.01")


def test_up_and_down_keep_their_column_and_the_selection_stays_in_view(page):
    page.set_viewport_size({"width": 1366, "height": 400})
    select(page, 1)
    path = []
    for key in ["ArrowDown"] * 4 + ["ArrowUp"] * 4:
        page.keyboard.press(key)
        path.append(selected(page))
        expect(tile(page, path[-1])).to_be_in_viewport(ratio=0.95)
    assert path == [2, 4, 6, 8, 6, 4, 2, 1]  # in rows of two, under two headings


def test_shortcuts_work_without_latin_letters(page):
    for key, code, control, state in ("з", "KeyP", False, "true"), ("я", "KeyZ", True, "false"):
        page.locator("body").dispatch_event(
            "keydown", {"key": key, "code": code, "ctrlKey": control}
        )
        expect(page.locator("#pin")).to_have_attribute("aria-pressed", state)


def test_tiles_tell_namesakes_apart_and_say_why_a_file_is_unreadable(page):
    labels = [tile(page, index).locator("span").inner_text() for index in (LONE, NAMESAKE, 5)]
    assert labels == ["d.png", "more/d.png", "e.png"]
    expect(tile(page, DAMAGED).locator("p")).to_contain_text("the file ends early")


def test_a_slow_slider_shows_its_number_during_a_drag(page):
    hold(page, "#keep_look", 0.02)(0.5)
    expect(page.locator("#keep_look + output")).to_have_text("0.50")
    page.mouse.up()


def test_transparency_stays_transparent(page):
    select(page, LONE)
    settle(page)
    for canvas in page.locator("#corrected canvas").first, tile(page, LONE).locator("canvas"):
        expect(canvas).not_to_have_attribute("width", "1")
        alpha = decoded(canvas.evaluate("canvas => canvas.toDataURL()"))[..., 3]
        assert (alpha[:, 0].max(), alpha[:, -1].min()) == (0, 255)


def test_clipping_is_counted_and_marked(page):
    page.get_by_label("Exposure").fill("2")
    clipped = pixels_of(page).max(axis=2) == 255
    counted = float(page.locator("#highlights").inner_text().rstrip("%")) / 100
    assert counted == pytest.approx(clipped.mean(), abs=0.02)
    assert counted > 0.1
    expect(page.locator("#highlights")).to_have_class("grown")
    page.keyboard.press("j")
    assert ((pixels_of(page) == [255, 0, 0]).all(axis=2) != clipped).mean() < 0.001


def test_photos_to_check_can_be_filtered_sorted_and_stepped_through(page, editor):
    checks = page.request.get(f"{editor[0]}api/checks").json()
    flagged = [index for index, reasons in enumerate(checks) if reasons]
    assert 1 < len(flagged) < len(checks) - 1
    expect(page.locator("#next-check")).to_have_text(f"{len(flagged)} to check")
    visited = []
    for key in ["n"] * len(flagged) + ["Shift+N"]:
        page.keyboard.press(key)
        visited.append(selected(page))
    assert sorted(visited[:-1]) == flagged
    assert visited[-1] == visited[-3]
    words = checks[visited[-1]][0]["words"]
    expect(page.get_by_label("Reasons to look")).to_contain_text(words, ignore_case=True)
    expect(tile(page, visited[-1])).to_contain_text(words)
    page.get_by_label("Sort").select_option("reason")
    expect(page.locator("#grid h3").last).to_contain_text("Nothing to check")
    page.get_by_label("Show", exact=True).select_option("To check")
    expect(page.locator(".tile")).to_have_count(len(flagged))
    page.keyboard.press("x")
    expect(page.locator("#next-check")).to_have_text(f"{len(flagged) - 1} to check")
    expect(page.locator(".tile")).to_have_count(len(flagged))  # it stays while it is selected
    page.keyboard.press("n")
    expect(page.locator(".tile")).to_have_count(len(flagged) - 1)


@pytest.mark.parametrize("size", [(1366, 768), (390, 844)])
def test_the_photo_and_every_control_fit_the_window(page, size):
    page.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
    for selector in "#export", "#redo", "#filter", "#exposure", "#keep_range":
        page.locator(selector).scroll_into_view_if_needed()
        expect(page.locator(selector)).to_be_in_viewport(ratio=0.99)
        expect(page.locator("#corrected .sheet")).to_be_in_viewport(ratio=0.99)
    assert page.evaluate("document.documentElement.scrollWidth") == size[0]

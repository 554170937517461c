"""The large view shows what the written file will hold."""

import io
import shutil
from pathlib import Path

import numpy as np
import PIL.Image
import pytest
import pyvips
from playwright.sync_api import expect

from benchmarks.scenes import sample, saturate
from benchmarks.twins.stages import matrix
from samelight.color.correction import Correction
from samelight.color.spaces import from_linear
from samelight.color.stages import KINDS
from samelight.edits.edit import Edit
from samelight.photos import icc
from samelight.photos.files import FilePhoto
from tests.core.test_stages import ORIENTATION, example
from tests.editor.driving import export, open_page, pixels_of, running_editor, select, settle
from tests.helpers import outcomes, read_image, write_image

LEVELS = 2
FILES = [
    f"{name}.png" for name in ("adobe", "deep", "grey", "large", "mirrored", "p3", "srgb", "turned")
]
WIDE = {"adobe.png": icc.ADOBE_PRIMARIES, "p3.png": icc.P3_PRIMARIES}
CORRECTIONS = {
    "none": Correction(),
    **{kind: Correction((example(kind),)) for kind in KINDS},
    "all": Correction(tuple(map(example, KINDS))),
    "two stops, warm": Edit(exposure=2, temperature=0.4).look().correction(),
    "dark and pale": Edit(exposure=-1, saturation=-0.4).look().correction(),
}
# No solve gives every kind of stage, so the page is handed them.
GIVE_STAGES = """async (stages) => {
  const { store } = await import("./store.js");
  store.stagesOf = () => stages;
  store.emit("corrections");
}"""
WAIT_FOR_DETAIL = """async ([figure, left, top]) => {
  const room = document.querySelector(figure), part = room.querySelector("canvas + canvas");
  const covers = () => !part.hidden && part.offsetLeft <= left && part.offsetTop <= top
    && part.offsetLeft + part.width >= left + room.clientWidth
    && part.offsetTop + part.height >= top + room.clientHeight;
  for (let frame = 0; frame < 1000 && !covers(); frame++) await new Promise(requestAnimationFrame);
}"""


def turned(orientation):
    exif = PIL.Image.Exif()
    exif[ORIENTATION] = orientation
    return exif


@pytest.fixture(scope="module")
def editor(tmp_path_factory):
    folder, china = tmp_path_factory.mktemp("album"), sample("china")
    small = china[::2, ::2]
    vivid = np.vstack([sample("flower")[::3, ::2], small[::2]])
    write_image(folder / "srgb.png", vivid)
    write_image(
        folder / "p3.png", vivid, icc_profile=icc.matrix_profile("P3", icc.P3_PRIMARIES, None)
    )
    write_image(folder / "adobe.png", vivid, icc_profile=icc.adobe_rgb())
    write_image(folder / "grey.png", small[..., 1])
    write_image(folder / "turned.png", small, exif=turned(6))
    write_image(folder / "mirrored.png", small, exif=turned(7))
    write_image(folder / "large.png", np.tile(china, (3, 3, 1)), exif=turned(8), compress_level=1)
    dark = pyvips.Image.new_from_array(small * np.uint16(77), interpretation="rgb16")
    dark.pngsave(folder / "deep.png")
    with running_editor(folder, "--no-cache", "--only-shared") as (address, _):
        yield address, folder


def give(page, correction):
    stages = [
        {"kind": each.kind, "shape": each.values.shape, "values": each.values.ravel().tolist()}
        for each in correction.stages
    ]
    page.evaluate(GIVE_STAGES, stages)


def written(path, correction):
    """Upright RGB, in levels."""
    copy = pyvips.Image.new_from_buffer(FilePhoto("", path).render(correction)[0], "").autorot()
    levels = copy.numpy() / (257 if copy.format == "ushort" else 1)
    return np.broadcast_to(np.atleast_3d(levels), (copy.height, copy.width, 3))


def difference(shown, file, name):
    """In levels of the file. The screen has only those of its colours that are in sRGB."""
    if name == "adobe.png":  # in levels of the sRGB curve, like the rest
        file = 255 * from_linear((file / 255) ** (563 / 256))
    if name in WIDE:
        srgb_from_own = np.linalg.solve(*map(icc.xyz_from_rgb, (icc.SRGB_PRIMARIES, WIDE[name])))
        on_screen = shown / 255, matrix(srgb_from_own, file / 255).clip(0, 1)
        shown, file = (255 * matrix(np.linalg.inv(srgb_from_own), each) for each in on_screen)
    return abs(shown - file).max()


def test_every_stage_on_every_kind_of_file(editor, browser):
    address, folder = editor
    page, worst = open_page(browser, address), {}
    for name in sorted({*FILES} - {"large.png"}):
        select(page, FILES.index(name))
        for label, correction in CORRECTIONS.items():
            give(page, correction)
            found = difference(pixels_of(page), written(folder / name, correction), name)
            assert found <= LEVELS, (name, label)
            worst[name] = max(worst.get(name, 0), round(float(found), 1))
    print("The largest differences, in levels:", worst)


def test_a_raw_photo_is_shown_in_its_cameras_look(start_editor, browser, shared, tmp_path):
    raw = shutil.copy(shared / "cases/canon_eos_6d.dng", tmp_path)
    page = open_page(browser, start_editor(tmp_path)[0])
    page.keyboard.press("z")
    expect(page.locator("#corrected")).to_have_attribute("data-shows", "detail 0")
    correction, part = CORRECTIONS["dark and pale"], "#corrected canvas + canvas"
    give(page, correction)
    shown = pixels_of(page, part)
    left, top = page.locator(part).evaluate("part => [part.offsetLeft, part.offsetTop]")
    file = written(Path(raw), correction)[top:, left:][: len(shown), : shown.shape[1]]
    print(f"The largest difference is {abs(shown - file).max():.1f} levels.")
    assert abs(shown - file).max() <= LEVELS


def test_at_100_percent_the_screen_has_the_files_own_pixels_wherever_it_is_moved(editor, browser):
    address, folder = editor
    page, correction = open_page(browser, address), CORRECTIONS["gain_field"]
    select(page, FILES.index("large.png"))
    give(page, correction)
    files = {
        "#corrected": written(folder / "large.png", correction),
        "#original": written(folder / "large.png", Correction()),
    }

    def corner_shown(figure):
        """Checks a screenshot against the part of the file that should be there."""
        room, sheet = (page.locator(each).bounding_box() for each in (figure, f"{figure} .sheet"))
        left, top = (round(room[axis] - sheet[axis]) for axis in "xy")
        page.evaluate(WAIT_FOR_DETAIL, [figure, left, top])
        clip = {"x": round(room["x"]), "y": round(room["y"]) + 30, "width": 300, "height": 300}
        shown = read_image(io.BytesIO(page.screenshot(clip=clip)))[..., :3]  # below the caption
        assert abs(shown - files[figure][top + 30 :, left:][:300, :300]).max() <= LEVELS
        return left, top

    page.locator("#corrected .sheet").click(position={"x": 30, "y": 30})
    assert corner_shown("#corrected") == (0, 0)
    page.mouse.move(900, 700)
    page.mouse.down()
    page.mouse.move(500, 100, steps=3)
    page.mouse.up()
    assert corner_shown("#corrected") == (400, 600)
    page.keyboard.press("c")
    settle(page)
    assert corner_shown("#original") == corner_shown("#corrected")


def test_the_preview_equals_the_exported_file(start_editor, browser, tmp_path, flared_views):
    for index, view in enumerate(flared_views):
        write_image(tmp_path / f"in/{index}.png", saturate(view, 1 - index / 8))
    page = open_page(browser, start_editor(tmp_path / "in")[0])
    page.keyboard.press("p")
    for name, value in (("Temperature", "0.3"), ("Saturation", "0.25"), ("Contrast", "0.4")):
        page.get_by_label(name).fill(value)
    page.locator("#curve").click(position={"x": 130, "y": 60})
    select(page, 1)
    preview = pixels_of(page)
    export(page, tmp_path / "out")
    expect(page.locator("#notice")).to_contain_text("Wrote 3 of 3")
    kinds = [stage["kind"] for stage in outcomes(tmp_path / "out")["1.png"]["correction"]]
    assert kinds[-3:] == ["gain_field", "curves", "saturation"]
    assert abs(preview - read_image(tmp_path / "out/1.png")).max() <= LEVELS
    page.keyboard.press("b")
    np.testing.assert_array_equal(pixels_of(page), read_image(tmp_path / "in/1.png"))

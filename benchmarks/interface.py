"""What a user sees and waits for: the editor, Ctrl-C, and the pictures in the docs."""

import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import PIL.Image
from playwright.sync_api import sync_playwright

import samelight as sl
from benchmarks.browsers import launch_chromium
from benchmarks.data import load
from benchmarks.files import large_photo
from benchmarks.large import make_album
from benchmarks.measure import duration, table
from samelight.cli.pictures import sheet

COMMAND = [sys.executable, "-m", "samelight"]
IMAGES = Path(__file__).resolve().parents[1] / "docs/images"
# The gaps between 120 frames, in milliseconds, with `step` called before each.
FRAME_GAPS = """async () => {
  const [grid, slider] = ["grid", "exposure"].map((id) => document.getElementById(id));
  const times = [];
  for (let frame = 0; frame <= 120; frame++) {
    STEP;
    times.push(await new Promise(requestAnimationFrame));
  }
  return times.slice(1).map((time, index) => time - times[index]);
}"""
GESTURES = {
    "scrolling": "grid.scrollTop += 20",
    "dragging a slider": "slider.value = frame / 120; slider.dispatchEvent(new Event('input'))",
}


@contextmanager
def editor_on(folder):
    command = [*COMMAND, "edit", folder, "--no-browser"]
    with (
        subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        ) as server,
        sync_playwright() as playwright,
    ):
        try:
            browser = launch_chromium(playwright)
            page = browser.new_page(viewport={"width": 1366, "height": 768})
            page.goto(server.stdout.readline().strip())
            page.locator("#corrected[data-shows^=preview]").wait_for(timeout=900_000)
            page.wait_for_timeout(2000)
            yield page
        finally:
            server.kill()


def editor():
    rows = []
    for count in (60, 1000):
        with tempfile.TemporaryDirectory() as scratch:
            make_album(Path(scratch), count)
            with editor_on(scratch) as page:
                gaps = [
                    page.evaluate(FRAME_GAPS.replace("STEP", step)) for step in GESTURES.values()
                ]
        rows.append(
            [
                f"{count:,} photos",
                *("{:.0f} ({:.0f}) ms".format(*np.quantile(each, [0.5, 0.95])) for each in gaps),
            ]
        )
    return table(["Median frame (95th percentile)", *GESTURES], rows)


def interrupt():
    (_, photo), waits = large_photo(), []
    signal.signal(signal.SIGINT, signal.default_int_handler)  # or children might ignore it
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as out:
        for index in range(24):
            (photo * (1 - index % 7 / 20)).cast("uchar").jpegsave(
                Path(folder, f"{index}.jpg"), Q=92
            )
        for delay in np.arange(0.5, 10):
            command = [*COMMAND, "fix", folder, "-o", out, "--no-cache"]
            with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
                time.sleep(delay)
                process.send_signal(signal.SIGINT)
                start = time.perf_counter()
            if process.returncode:
                waits.append(time.perf_counter() - start)
    return table(
        ["24 photos of 24 megapixels", "Tries", "Longest wait"],
        [["Ctrl-C, at any stage", len(waits), duration(max(waits))]],
    )


def tutorial_pictures(folder):
    def save(name, picture, width=840):
        picture = PIL.Image.fromarray(picture)
        picture.thumbnail((width, width), PIL.Image.LANCZOS)
        picture.save(IMAGES / f"tutorial-{name}.jpg", quality=80, optimize=True)

    def fixed(album):
        solved = zip(album.solve().photos[:4], before, strict=True)
        return [photo.correction.apply(image) for photo, image in solved]

    paths = sorted(folder.glob("china_*.jpg"))
    before, album = list(map(load, paths)), sl.Album(folder, cache=False)
    save("fix", sheet([before, fixed(album)]))
    album.pin("china_3.jpg")
    save("reference", sheet([fixed(album)]))
    album.release("china_3.jpg")
    album.pin("china_2.jpg")
    album.edit("china_2.jpg", saturation=-0.6, contrast=0.3)
    save("edit", sheet([fixed(album)]))
    shared = folder.with_name("shared.png")
    subprocess.run([*COMMAND, "match", paths[0], paths[2], "-o", shared], check=True)
    save("match", load(shared, 2000), 640)


def pictures():
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run([*COMMAND, "demo", "-o", scratch], check=True, capture_output=True)
        shutil.copyfile(Path(scratch, "before-and-after.jpg"), IMAGES / "demo.jpg")
        tutorial_pictures(Path(scratch, "before"))
        with editor_on(Path(scratch, "before")) as page:
            page.locator(".tile[data-index='1']").click()
            page.keyboard.press("p")
            page.get_by_label("Temperature").fill("0.15")
            page.get_by_label("Contrast").fill("0.2")
            page.keyboard.press("Escape")
            page.wait_for_timeout(2000)
            page.screenshot(path=IMAGES / "editor.jpg", quality=85)
    return "The pictures of the README, the tutorial and the editor come from `samelight demo`."

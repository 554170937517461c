"""Running the editor, and reading its page."""

import base64
import io
import subprocess
import sys
import time
from contextlib import contextmanager

import httpx
from playwright.sync_api import expect

from samelight.edits.file import EDITS_NAME, StoredEdits
from tests.helpers import read_image

# Waits until all is saved, and the page has heard what came of it and drawn that.
SETTLE = """async () => {
  const { store } = await import(new URL("store.js", location.href));
  const revision = async () => (await (await fetch("api/status")).json()).revision;
  const deadline = performance.now() + 30_000;
  while (store.outbox.waiting.length || store.album?.revision !== (await revision())) {
    if (performance.now() > deadline) throw new Error("The page does not settle.");
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
  for (let frame = 0; frame < 6; frame++) await new Promise(requestAnimationFrame);
}"""


@contextmanager
def running_editor(*arguments, prelude=""):
    script = f"{prelude}\nfrom samelight.cli import main\nmain()"
    command = [sys.executable, "-c", script, "edit", *arguments, "--no-browser"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, text=True, **pipes) as process:
        try:
            address = process.stdout.readline().strip()
            with client(address) as http:
                wait_until_idle(http)
            yield address, process
        finally:
            process.kill()


def client(address):
    return httpx.Client(base_url=address, trust_env=False, timeout=60)


def wait_until_idle(http):
    while (status := http.get("api/status").json())["busy"]:
        time.sleep(0.1)
    return status["message"]


def change(http, **what):
    """As the only action of a page of its own."""
    action = {"serial": 1, "step": 1, "do": what}
    return http.post("api/change", json={"page": str(time.perf_counter_ns()), "actions": [action]})


def open_page(browser, address):
    page = browser.new_page()
    page.goto(address)
    expect(page.locator("#corrected[data-shows^=preview]")).to_be_attached()
    return page


def settle(page):
    page.evaluate(SETTLE)


def tile(page, index):
    return page.locator(f".tile[data-index='{index}']")


def select(page, index):
    tile(page, index).click()
    expect(page.locator("#corrected")).to_have_attribute("data-shows", f"preview {index}")


def decoded(address):
    return read_image(io.BytesIO(base64.b64decode(address.split(",")[1]))).astype(int)


def pixels_of(page, selector="#corrected canvas:first-child"):
    """RGB, once all changes are through and drawn."""
    settle(page)
    return decoded(page.locator(selector).evaluate("canvas => canvas.toDataURL()"))[..., :3]


def export(page, folder):
    page.locator("#export").click()
    page.locator("#folder").fill(str(folder))
    page.keyboard.press("Enter")


def stored(folder):
    """What the edits file holds of each photo, by its name."""
    path = folder / EDITS_NAME
    entries = StoredEdits.read(path).entries if path.exists() else []
    return {each.photo.name: each.choices for each in entries}

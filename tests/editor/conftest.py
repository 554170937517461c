from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.browsers import launch_chromium
from tests.editor.driving import running_editor
from tests.helpers import program

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def chromium():
    """Not for the whole run: Playwright's event loop would be in the way of Dask's."""
    program("chromium")
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


@pytest.fixture
def browser(chromium):
    """A window of its own, as on a laptop."""
    with chromium.new_context(viewport={"width": 1366, "height": 768}) as context:
        yield context


@pytest.fixture
def start_editor():
    """Starts `samelight edit` on a folder. Returns its address and process once it is ready."""
    with ExitStack() as stack:
        yield lambda *given, **options: stack.enter_context(running_editor(*given, **options))

import subprocess
import sys
import time
from contextlib import ExitStack

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.helpers import program

CHROMIUM_FLAGS = [
    "--enable-unsafe-swiftshader",
    "--use-angle=swiftshader",
    "--disable-background-networking",
]
expect.set_options(timeout=30_000)


@pytest.fixture
def browser():
    executable = program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=CHROMIUM_FLAGS)


@pytest.fixture
def start_editor():
    """Starts `samelight edit` on a folder. Returns its address and process once it is ready."""
    with ExitStack() as stack:

        def start(*arguments, prelude=""):
            script = f"{prelude}\nfrom samelight.cli import main\nmain()"
            command = [sys.executable, "-c", script, "edit", *arguments, "--no-browser"]
            process = stack.enter_context(
                subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
            )
            stack.callback(process.kill)
            address = process.stdout.readline().strip()
            while httpx.get(f"{address}api/status", trust_env=False, timeout=60).json()["busy"]:
                time.sleep(0.1)
            return address, process

        yield start

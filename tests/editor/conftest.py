import subprocess
import time
from contextlib import ExitStack

import httpx
import pytest

from tests.helpers import COMMAND


@pytest.fixture
def start_editor():
    """Starts `samelight edit` on a folder. Returns its address and process once it is ready."""
    with ExitStack() as stack:

        def start(*arguments):
            command = [*COMMAND, "edit", *arguments, "--no-browser"]
            process = stack.enter_context(
                subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
            )
            stack.callback(process.kill)
            address = process.stdout.readline().strip()
            while httpx.get(f"{address}api/status", trust_env=False, timeout=60).json()["busy"]:
                time.sleep(0.1)
            return address, process

        yield start

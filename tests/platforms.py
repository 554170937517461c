"""What tests do in another way on Windows, or cannot do there."""

import html
import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

WINDOWS = sys.platform == "win32"
# The status of a process after Popen.kill().
KILLED = 1 if WINDOWS else -signal.SIGKILL

needs_modes = pytest.mark.skipif(WINDOWS, reason="Windows has no file modes")

# Windows sends Ctrl-C only to all processes of a console, so there the process signals itself.
SIGNAL_WHEN_TOLD = """
import os, signal, threading, time
def relay():
    while not os.path.exists({trigger!r}):
        time.sleep(0.01)
    signal.raise_signal(signal.SIGINT)
threading.Thread(target=relay, daemon=True).start()
"""


def markup_name(name):
    """A file name that is HTML. Windows allows no angle brackets, so there it has entities."""
    return html.escape(name) if WINDOWS else name


def make_link(link, target):
    """Skips where there are no symbolic links. Wine 8 reports success and makes none."""
    try:
        link.symlink_to(target, target_is_directory=os.path.isdir(target))  # noqa: PTH112
    except OSError:
        pytest.skip("this account may not make symbolic links")
    if not link.is_symlink():
        pytest.skip("this system does not make symbolic links")


@contextmanager
def interruptible(*arguments, **options):
    """Starts the command line. Gives its process, and a function that presses Ctrl-C."""
    with TemporaryDirectory() as folder:
        trigger = Path(folder, "ctrl-c")
        script = [
            SIGNAL_WHEN_TOLD.format(trigger=str(trigger)) if WINDOWS else "",
            "from samelight.cli import main; main()",
        ]
        command = [sys.executable, "-c", "\n".join(script), *arguments]
        with subprocess.Popen(command, **options) as process:
            yield process, trigger.touch if WINDOWS else lambda: process.send_signal(signal.SIGINT)

"""However a command ends, it says why in a line, without a traceback."""

import os
import re
import shutil
import subprocess
import sys
from unittest import mock

import pytest

from samelight.linking import reading
from tests.helpers import program, refused, run

CTRL_C_ON_IMPORT = """
import signal, sys
sys.addaudithook(
    lambda event, details: event == "import" and details[0] == {module!r}
    and signal.raise_signal(signal.SIGINT)
)
"""
CTRL_C_ON_READING = """
import signal
from samelight.photos import find
find.find_photos = lambda *arguments, **options: signal.raise_signal(signal.SIGINT)
"""


def run_after(prelude, *arguments, launcher=()):
    script = f"{prelude}\nfrom samelight.cli import main\nmain()"
    command = [*launcher, sys.executable, "-c", script, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert "Traceback" not in done.stderr
    assert "unforeseen" not in done.stderr
    return done.returncode, done.stderr


@pytest.mark.parametrize("module", ["numpy", "samelight._core", "typer", "rich.console"])
def test_ctrl_c_during_start_up(module):
    ended = run_after(CTRL_C_ON_IMPORT.format(module=module), "cache")
    assert ended == (130, "Interrupted. Nothing was done.\n")


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("fix", "finishes the job"),
        ("edit", "editor has stopped"),
        ("constancy train", "starts again"),
    ],
)
def test_ctrl_c_is_answered_in_each_commands_own_words(photos, tmp_path, command, words):
    arguments = *command.split(), photos, "-o", tmp_path / "out.npz"
    status, messages = run_after(CTRL_C_ON_READING, *arguments)
    assert status == 130
    assert words in messages


def test_an_unforeseen_error_is_one_line_unless_its_traceback_is_wanted(photos, tmp_path):
    with mock.patch.object(
        reading, "_read_through_cache", side_effect=ZeroDivisionError("one\ntwo")
    ):
        assert "ZeroDivisionError: one two" in refused("fix", photos, "-o", tmp_path / "out")
        with mock.patch.dict(os.environ, SAMELIGHT_TRACEBACK="1"), pytest.raises(ZeroDivisionError):
            run("fix", photos, "-o", tmp_path / "out")


@pytest.fixture
def run_locked_out(photos, tmp_path, monkeypatch):
    """Runs a command beside `photos` and a folder `locked`, which holds the cache."""
    if os.name == "nt":
        pytest.skip("Windows has no file modes")
    drop = "--bounding-set=-dac_override,-dac_read_search"  # root would ignore the modes
    launcher = [program("setpriv"), drop] if os.getuid() == 0 else []
    shutil.copytree(photos, tmp_path / "locked")
    (tmp_path / "locked").chmod(0)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SAMELIGHT_CACHE", str(tmp_path / "locked/cache"))
    yield lambda command: run_after("", *command.split(), launcher=launcher)
    (tmp_path / "locked").chmod(0o700)


def test_locked_folders_files_and_cache_cost_only_themselves(run_locked_out, tmp_path):
    (tmp_path / "photos/link.jpg").symlink_to(tmp_path / "locked/0.jpg")
    (tmp_path / "photos/2.jpg").chmod(0)
    status, messages = run_locked_out("fix photos locked -o out")
    assert status == 1
    for line in ("locked: the folder cannot be read", "link.jpg: ", "2.jpg: ", "Wrote 2 photos"):
        assert line in messages


@pytest.mark.parametrize(
    "command",
    [
        "fix locked -o out",
        "fix locked/0.jpg -o out",
        "fix photos -o locked/out",
        "fix photos --masks locked -o out",
        "edit locked --no-browser",
        "export locked/result.json --format cube -o out",
        "cache",
        "cache --clear",
    ],
)
def test_a_locked_folder_that_is_needed_is_named(run_locked_out, command):
    status, messages = run_locked_out(command)
    assert status == 2
    assert re.search(r"\blocked\b", messages)

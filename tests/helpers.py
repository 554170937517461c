import io
import json
import shutil
import subprocess
import sys
from contextlib import redirect_stderr
from typing import NamedTuple
from unittest import mock

import numpy as np
import PIL.Image
import pytest

from samelight import cli

COMMAND = [sys.executable, "-m", "samelight"]


def program(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


def write_image(path, image, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    PIL.Image.fromarray(image).save(path, **{"quality": 95, **options})
    return path


def read_image(path):
    with PIL.Image.open(path) as image:
        return np.asarray(image)


def contents(folder):
    files = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def outcomes(out):
    document = json.loads((out / "samelight-result.json").read_text())
    return {photo["name"]: photo for photo in document["photos"]}


class Ran(NamedTuple):
    status: int
    messages: str


def run(*arguments):
    """The command line, in this process."""
    messages = io.StringIO()
    with (
        mock.patch("sys.argv", ["samelight", *map(str, arguments)]),
        redirect_stderr(messages),
        pytest.raises(SystemExit) as stop,
    ):
        cli.main()
    return Ran(stop.value.code, messages.getvalue())


def refused(*arguments):
    """The one line with which the command does nothing."""
    status, messages = run(*arguments)
    assert status == 2
    assert messages.count("\n") == 1
    return messages


def set_tags(path, *assignments):
    subprocess.run(["exiftool", "-q", "-overwrite_original", *assignments, path], check=True)


def tags_of(*paths):
    """What exiftool reads from each file."""
    command = ["exiftool", "-json", "-a", "-G1", "-n", "-b", "-u", *paths]
    return json.loads(subprocess.run(command, capture_output=True, check=False).stdout)

"""Windows' shells pass wildcards on as they are."""

import os
import sys
from types import SimpleNamespace

import pytest
import typer.core

from tests.helpers import outcomes, run


@pytest.fixture(autouse=True)
def as_on_windows(photos, monkeypatch):
    monkeypatch.setattr(typer.core, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.chdir(photos)


def test_a_pattern_stays_a_pattern(photos, tmp_path):
    (photos / "day").mkdir()
    for name in ("flower1.jpg", "flower2.jpg", "day/flower3.jpg"):
        (photos / name).touch()
    assert run("fix", ".", "--exclude", "flower*", "-o", tmp_path / "out").status == 0
    assert list(outcomes(tmp_path / "out")) == ["0.jpg", "1.jpg", "2.jpg"]


def test_a_name_stays_a_name(photos, tmp_path):
    (photos / "0.jpg").rename(photos / "[1].jpg")
    assert run("fix", ".", "--reference", "[1].jpg", "-o", tmp_path / "out").status == 0
    assert outcomes(tmp_path / "out")["[1].jpg"]["outcome"] == "reference"


def test_paths_are_expanded(photos, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("USERPROFILE" if sys.platform == "win32" else "HOME", str(tmp_path))
    photos.rename(tmp_path / "trip [2]")
    assert run("fix", "~/trip [2]/*.jpg", "-o", "~/out").status == 0
    assert list(outcomes(tmp_path / "out")) == ["0.jpg", "1.jpg", "2.jpg"]
    assert "no such file" in run("fix", "*.png", "-o", "out").messages

"""The development photos and the independent scorer, which live outside the repository."""

import importlib.util
import os
import sys
from functools import cache
from pathlib import Path

import cv2
import numpy as np

SHARED = Path(os.environ.get("SAMELIGHT_DATA", Path(__file__).resolve().parents[2] / "shared"))
PHOTOS = SHARED / "photos"
# Ground truth that lies among the photos.
NOT_PHOTOS = ("masks", "disp*.png", "aligned")


@cache
def tool(name):
    """score or make_album, as a module."""
    spec = importlib.util.spec_from_file_location(name, SHARED / "tools" / f"{name}.py")
    module = importlib.util.module_from_spec(spec)
    sys.dont_write_bytecode = True
    spec.loader.exec_module(module)
    return module


def files_of(album):
    paths = sorted((PHOTOS / album).rglob("*"))
    return [path for path in paths if path.suffix.lower() == ".jpg"]


@cache
def load(path, long_side=640):
    image = cv2.imread(str(path))[..., ::-1]
    scale = long_side / max(image.shape[:2])
    if scale < 1:
        image = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return np.ascontiguousarray(image)


def unrelated_pairs(count, seed=0):
    """Pairs of files from albums that were taken in different places."""
    albums = ["sacre_coeur", "sceaux", "lund", "seneca", "conch", "ettlingen", "park_objects"]
    albums += ["subjects", "davis", "oxford", "wxbs"]
    rng = np.random.default_rng(seed)
    chosen = [(album, path) for album in albums for path in rng.permutation(files_of(album))[:20]]
    pairs = [(a, b) for first, a in chosen for second, b in chosen if first < second]
    return [pairs[index] for index in rng.permutation(len(pairs))[:count]]

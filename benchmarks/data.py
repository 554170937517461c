"""The development photos and the independent scorer, which live outside the repository."""

import atexit
import importlib.util
import os
import shutil
import sys
import tempfile
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from benchmarks.scenes import sample, spoiled_views

SHARED = Path(os.environ.get("SAMELIGHT_DATA", Path(__file__).resolve().parents[2] / "shared"))
PHOTOS = SHARED / "photos"
# Ground truth that lies among the photos.
NOT_PHOTOS = ("masks", "disp*.png", "aligned")


def required(path):
    if not path.exists():
        raise FileNotFoundError(f"{path} is absent")
    return path


@cache
def tool(name):
    """score or make_album, as a module."""
    spec = importlib.util.spec_from_file_location(name, required(SHARED / "tools" / f"{name}.py"))
    module = importlib.util.module_from_spec(spec)
    sys.dont_write_bytecode = True
    spec.loader.exec_module(module)
    return module


def files_of(album):
    paths = sorted(required(PHOTOS / album).rglob("*"))
    return [path for path in paths if path.suffix.lower() == ".jpg"]


@cache
def files_to_time(album):
    """An album's files or, where it is absent, 20 made views of a sample photo."""
    if (PHOTOS / album).is_dir():
        return files_of(album)
    print(f"Made views stand in for {album}, which is absent.", file=sys.stderr)
    folder = Path(tempfile.mkdtemp())
    atexit.register(shutil.rmtree, folder)
    for index, image in enumerate(made_album(20)[1]):
        cv2.imwrite(str(folder / f"{index:02}.jpg"), image[..., ::-1])
    return sorted(folder.iterdir())


def made_album(count):
    """True and spoiled views of 640 x 480 that need no data."""
    return spoiled_views(cv2.resize(sample("china"), None, fx=1.6, fy=1.6), count, size=(640, 480))


@cache
def load(path, long_side=640):
    image = cv2.imread(str(required(Path(path))))[..., ::-1]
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

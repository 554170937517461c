"""Large albums. Each run is a process of its own with one thread, and is timed in CPU seconds."""

import os
import shutil
import tempfile
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import cycle, takewhile
from multiprocessing import get_context
from pathlib import Path

import cv2
import numpy as np

import samelight as sl
from benchmarks.data import PHOTOS, files_of, tool
from benchmarks.files import originals, recode_with_libjpeg_turbo
from benchmarks.measure import duration, in_own_process, table, times
from benchmarks.scenes import dead_leaves, relight, view

# Made albums are kept here between runs, since making them takes minutes.
STORE = Path(tempfile.gettempdir(), "samelight-benchmark-albums")
VIEWS = 12
SIZE = 640, 480
COUNTS = 865, 8650

SOLVE = """
import samelight
options = {"sequence": "sequence" in sys.argv[2:], "progress": lambda *_: None}
result = samelight.Album(sys.argv[1], jobs=1, **options).solve()
linked = sum(photo.outcome == "corrected" for photo in result.photos)
figures = {"matched": result.pairs_matched, "linked": linked}
"""
SIFT = """
import pathlib, cv2
cv2.setNumThreads(1)
sift = cv2.SIFT_create()
for path in pathlib.Path(sys.argv[1]).iterdir():
    sift.detectAndCompute(cv2.imread(str(path), cv2.IMREAD_GRAYSCALE), None)
"""


def origin():
    return "cut from real photos" if PHOTOS.is_dir() else "made up"


def save(path, pixels, stops):
    levels = relight(np.arange(256)[None, :, None].repeat(3, axis=2), stops)
    cv2.imwrite(str(path), cv2.LUT(pixels, levels)[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 92])


def made_up_scene(number):
    folder = STORE / f"made-up-{number}"
    paths = [folder / f"{index}.jpg" for index in range(VIEWS)]
    if not paths[-1].exists():
        folder.mkdir(parents=True, exist_ok=True)
        rng = np.random.default_rng(number)
        scene = dead_leaves(rng, 1280, 960)
        for path in paths:
            centre, zoom, turn = rng.uniform(0.3, 0.7, 2), rng.uniform(0.8, 1.3), rng.normal(0, 6)
            stops = rng.uniform(-1, 0.2) + rng.normal(0, 0.15, 3)
            save(path, view(scene, centre, zoom, turn, 3, SIZE)[0], stops)
    return paths


def real_scene(number):
    """There are only 463 sources, so the second time round they are mirrored."""
    albums = "sacre_coeur sceaux lund seneca conch ettlingen park_objects subjects davis wxbs"
    sources = np.random.default_rng(0).permutation(
        [path for each in albums.split() for path in files_of(each)]
    )
    folder = STORE / str(number)
    if not (folder / f"input/scene000_{VIEWS - 1}.jpg").exists():
        folder.mkdir(parents=True, exist_ok=True)
        source = cv2.imread(str(sources[number % len(sources)]))
        cv2.imwrite(str(folder / "source.png"), source[:, :: -1 if number >= len(sources) else 1])
        tool("make_album").make_album(folder, [folder / "source.png"], VIEWS, number, False)
        shutil.rmtree(folder / "truth")
    return sorted((folder / "input").iterdir())


def make_album(folder, count):
    """Scenes of 12 views under shuffled names. A larger album holds every smaller one."""
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        make_scene = real_scene if PHOTOS.is_dir() else made_up_scene
        views = [
            path for scene in pool.map(make_scene, range(count // VIEWS + 1)) for path in scene
        ]
    folder.mkdir(exist_ok=True)
    for path, name in zip(
        views[:count], np.random.default_rng(1).permutation(100_000), strict=False
    ):
        if not (link := folder / f"{name:05}.jpg").exists():
            link.hardlink_to(path)


def make_sequence(folder, count):
    """One long shot, which wanders over a made-up scene and flickers."""
    folder.mkdir(exist_ok=True)
    rng, (width, height) = np.random.default_rng(0), SIZE
    scene = dead_leaves(rng, 4000 + width, 2000 + height)
    for frame in range(count):
        left, top = np.rint([2000, 1000] * (1 + np.sin(frame / np.array([310, 190])))).astype(int)
        stops = rng.normal(-0.3, 0.15) + rng.normal(0, 0.04, 3)
        save(folder / f"{frame:05}.jpg", scene[top : top + height, left : left + width], stops)


def measured(code, folder, cache, *arguments):
    return in_own_process(
        code, folder, *arguments, SAMELIGHT_CACHE=str(cache), OPENBLAS_NUM_THREADS="1"
    )


def scaling():
    with tempfile.TemporaryDirectory() as scratch:
        folder, cache, runs = Path(scratch, "album"), Path(scratch, "cache"), {}
        make_album(folder, 865)
        # Else glibc hands SIFT's pyramid back after each photo, which costs half as much again.
        keeping_memory = {
            "MALLOC_TRIM_THRESHOLD_": str(2**30),
            "MALLOC_MMAP_THRESHOLD_": str(2**25),
        }
        sift = in_own_process(SIFT, folder, OPENBLAS_NUM_THREADS="1", **keeping_memory)
        cold = runs["865 photos, cold"] = measured(SOLVE, folder, cache)
        runs["again"] = measured(SOLVE, folder, cache)
        make_album(folder, 875)
        runs["10 photos added"] = measured(SOLVE, folder, cache)
    rows = [
        [
            name,
            duration(run["cpu"]),
            f"{run['cpu'] / cold['cpu']:.3g}",
            f"{run['peak']:.2f} GB",
            f"{run['matched']:,}",
            f"{run['linked']:,}",
        ]
        for name, run in runs.items()
    ]
    header = [
        "To solved corrections",
        "CPU",
        "Against cold",
        "Peak memory",
        "Pairs matched",
        "Photos linked",
    ]
    peer = (
        f"The scenes are {origin()}. Decoding the 865 photos and OpenCV's default SIFT take\n"
        f"{duration(sift['cpu'])} of CPU."
    )
    return f"{table(header, rows)}\n\n{peer} Cold is {times(cold['cpu'], sift['cpu'])} that."


def growth(label, make, *arguments):
    """The small album runs over and over beside the large one, so that both see the same host."""

    def cold(count):
        with tempfile.TemporaryDirectory() as cache:
            return measured(SOLVE, Path(scratch, str(count)), cache, *arguments)

    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(1) as pool:
        for count in COUNTS:
            make(Path(scratch, str(count)), count)
        large, small = pool.submit(cold, COUNTS[1]), []
        while not large.done():
            small.append(cold(COUNTS[0]))
    runs = small[0] | {"cpu": np.mean([each["cpu"] for each in small])}, large.result()
    rows = [
        [
            f"{count:,}",
            duration(run["cpu"]),
            times(run["cpu"], runs[0]["cpu"]),
            f"{run['peak']:.2f} GB",
            f"{run['matched']:,}",
            f"{run['linked']:,}",
        ]
        for count, run in zip(COUNTS, runs, strict=True)
    ]
    return table([label, "CPU", "Cost", "Peak memory", "Pairs matched", "Photos corrected"], rows)


def tenfold():
    return growth(f"Photos, cold, of scenes that are {origin()}", make_album)


def sequence():
    return growth("Frames, cold, of one shot that is made up", make_sequence, "sequence")


@contextmanager
def copying_meanwhile(folder, out, quality):
    """Has the peer copy the album over and over, on the one core that the block gets too.

    A slow spell of the machine lasts seconds, and so hits both alike. Yields a list that grows by
    the peer's CPU seconds for each photo.
    """
    spent, is_done, cores = [], threading.Event(), os.sched_getaffinity(0)

    def copy():
        for path in takewhile(lambda _: not is_done.is_set(), cycle(folder.iterdir())):
            start = time.thread_time()
            Path(out, path.name).write_bytes(recode_with_libjpeg_turbo(path, quality))
            spent.append(time.thread_time() - start)

    os.sched_setaffinity(0, {min(cores)})
    with ThreadPoolExecutor(1) as pool:
        copying = pool.submit(copy)
        try:
            yield spent
        finally:
            is_done.set()
            os.sched_setaffinity(0, cores)
        copying.result()


def spent_by_stage(folder, out, clock):
    start, marks = clock(), {}
    album = sl.Album(
        folder, cache=False, jobs=1, progress=lambda stage, *_: marks.update({stage: clock()})
    )
    result = album.solve()
    marks["Solving"] = clock()
    result.save(out)
    marks["Writing"] = clock()
    spent = np.diff([start, *marks.values()])
    return [*spent, spent.sum()]


def crops_of(name, folder, quality):
    """Writes 100 overlapping crops of 12 megapixels, each with a cast. Says where they are from."""
    kind, sources = originals(name)
    sources = [each.resize(max(1, 4620 / each.width, 3470 / each.height)) for each in sources]
    rng = np.random.default_rng(0)
    for index in range(100):
        left, top = rng.integers(0, [620, 470])
        view = sources[index % 3].crop(left, top, 4000, 3000)
        (view * rng.uniform(0.7, 1, 3).tolist()).cast("uchar").jpegsave(
            folder / f"{index}.jpg", Q=quality, subsample_mode="on"
        )
    return kind


def stages_of(name, quality):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "album")
        folder.mkdir()
        kind = crops_of(name, folder, quality)
        megabytes = np.mean([path.stat().st_size for path in folder.iterdir()]) / 1e6
        with copying_meanwhile(folder, scratch, quality) as copies:

            def clock():
                return time.process_time() - sum(copies)

            runs = [spent_by_stage(folder, Path(scratch, out), clock) for out in ("a", "b")]
    spent, plain = np.mean(runs, axis=0), 100 * np.mean(copies)
    label = f"{name}, {kind}, quality {quality}, {megabytes:.1f} MB each"
    return [label, *map(duration, [*spent, plain]), times(spent[-1], plain)]


def stages():
    header = ["100 photos of 12 megapixels", "Reading", "Matching", "Solving", "Writing", "All"]
    albums = ("conch", 92), ("conch", 96), ("berlin", 92)
    return table([*header, "Plain", "Cost"], [stages_of(*each) for each in albums])

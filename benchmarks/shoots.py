"""Photos that share no texture: how many join their shoot, and how many strangers do."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np

import samelight as sl
from benchmarks.albums import fix
from benchmarks.data import PHOTOS, files_of, tool
from benchmarks.measure import table

SETS = "small_room reception lecture_room sacre_coeur sceaux lund ettlingen conch seneca"
UNRELATED = [*SETS.split(), "park_objects", "subjects", "pano_deck"]
DRAWS = 100


def exiftool(folder, *arguments):
    subprocess.run(
        ["exiftool", "-q", "-q", "-m", "-overwrite_original", *arguments, folder], check=True
    )


def one_look():
    rows, score = [], tool("score")
    runs = [("lecture_room", "`--only-shared`"), ("lecture_room", ""), ("lecture_room", "no EXIF")]
    for name, way in [*runs, ("small_room", ""), ("reception", "")]:
        with tempfile.TemporaryDirectory() as scratch:
            plain, cast = shutil.copytree(PHOTOS / name, Path(scratch, name)), Path(scratch, "cast")
            if way == "no EXIF":
                exiftool(plain, "-all=", "-tagsfromfile", "@", "-orientation", "-icc_profile")
            tool("add_casts").add_casts(plain, cast, 0)
            options = {"only_shared": way == "`--only-shared`"}
            outs = [fix(each, f"{each}-fixed", **options) for each in (plain, cast)]
            largest = len(sl.Album(plain, **options).solve().groups[0])
            skin, gaps = score.people(plain, outs[0]), [score.recover(plain, cast)]
            gaps.append(score.recover(*outs))
        rows.append(
            [
                f"{name}, {way}".strip(", "),
                f"{largest} of {len(files_of(name))}",
                f"{skin['skin_spread_before']:.1f} > {skin['skin_spread_after']:.1f}",
                *(f"{each['mean']:.2f} ({each['worst_photo']:.1f})" for each in gaps),
            ]
        )
    header = ["Album", "Largest group", "Skin spread", "Casts added (worst photo)", "Both fixed"]
    return table(header, rows)


def strangers():
    """One photo from each of twelve sets."""
    one_camera = "-Make=", "-Model=One", "-DateTimeOriginal=2026:05:01 10:00:00"
    ways = {
        "Their own": (),
        "None": ("-all=", "-tagsfromfile", "@", "-orientation", "-icc_profile"),
        "Forged: one camera, one moment": ("-all=", *one_camera),
    }
    rows = []
    for way, arguments in ways.items():
        rng, changed = np.random.default_rng(0), 0
        with tempfile.TemporaryDirectory() as scratch:
            sets = [
                [shutil.copy(path, f"{scratch}/{name}_{i}.jpg") for i, path in enumerate(some)]
                for name in UNRELATED
                for some in [rng.permutation(files_of(name))[:25]]
            ]
            if arguments:
                exiftool(scratch, *arguments)
            for _ in range(DRAWS):
                photos = sl.Album([str(rng.choice(each)) for each in sets]).solve().photos
                changed += sum(bool(photo.correction.stages) for photo in photos)
        rows.append([way, f"{changed} of {DRAWS * len(UNRELATED):,}"])
    return table(["EXIF", "Photos changed"], rows)

"""How edits spread, how fast, and how well other programs reproduce a correction."""

import itertools
import os
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import pyvips

import samelight as sl
from benchmarks import problems, retouching
from benchmarks.albums import KNOWN
from benchmarks.data import PHOTOS, files_of, load, tool
from benchmarks.measure import duration, seconds, table
from benchmarks.scenes import difference, relight, retouch, view
from samelight import pipeline
from samelight.edits.choices import Choices
from samelight.edits.edit import Edit
from samelight.export import export


def reach():
    strip = np.hstack(
        [
            load(path)[:420]
            for path in files_of("sacre_coeur")[:1] + files_of("lund")[::6] + files_of("davis")[::8]
            if len(load(path)) >= 420
        ]
    )
    stops = np.random.default_rng(0).uniform(-0.7, 0, (50, 3))
    chain = [relight(view(strip, (0.07 + 0.0172 * k, 0.5), 1)[0], stops[k]) for k in range(50)]
    scenes = [relight(load(path), -0.3) for path in files_of("sceaux")[:6] + files_of("lund")[:6]]
    scenes[6] = scenes[6].copy()
    scenes[6][-130:, :160] = scenes[5][170:300, 240:400]  # a poster of the other scene
    rows = []
    for name, images, followers in (
        ("the end of a chain of 50", chain, [49]),
        ("a scene behind one weak link", scenes, range(6, 12)),
    ):
        collection, shares = pipeline.collect(images), []
        problem = pipeline.set_up(pipeline.link(pipeline.describe(collection.photos)))
        solve = partial(pipeline.solve, collection, problem)
        assert len(solve(Choices()).groups) == 1
        for setting in (0, 0.5, 1):
            choices = Choices().with_settings(reach=setting)
            shares.append(f"{problems.share_of_edit(solve, 0, list(followers), choices):.0%}")
        rows.append([name, *shares])
    return table(["Share of an edit that arrives at", "Reach 0", "0.5 (default)", "1"], rows)


def follow_retouches(photo, seed, edits):
    """Yields a made album's truths, inputs and outputs, less the photo that takes each edit."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        tool("make_album").make_album(folder, [PHOTOS / photo], 12, seed, False)
        truths, inputs = (
            [cv2.imread(str(path))[..., ::-1] for path in sorted((folder / each).iterdir())]
            for each in ("truth", "input")
        )
        album = sl.Album(folder / "input", cache=False)
        for edit in edits:
            cv2.imwrite(str(folder / "edited.jpg"), edit(inputs[0])[30:-20, 50:, ::-1])
            album.edit_from(0, folder / "edited.jpg")
            saved = album.solve().save(folder / "out", report=False).photos
            ours = [cv2.imread(str(folder / "out" / each.output))[..., ::-1] for each in saved]
            yield truths[1:], inputs[1:], ours[1:]


def mean_difference(wanted, images):
    return np.mean(list(map(difference, wanted, images)))


def retouched():
    rows = []
    for seed, photo in enumerate(KNOWN[:5]):
        for truths, inputs, ours in follow_retouches(photo, seed, [retouch]):
            wanted = list(map(retouch, truths))
            errors = (mean_difference(wanted, each) for each in (ours, map(retouch, inputs)))
            rows.append([photo, *(f"{error:.2f}" for error in errors)])
    return table(
        ["ΔE from the truth under the edit", "`--edited`", "The edit copied to every photo"], rows
    )


def hues():
    teal = retouching.teal_and_muted
    cases = {  # the look, and local work that must not spread
        "blues to teal, muted greens": (teal, np.copy),
        "the like in CIELAB": (retouching.turned_in_lab, np.copy),
        "bright skin, dull blues": (retouching.bright_skin, np.copy),
        "teal, with a vignette": (teal, retouching.vignette),
    }
    edits = [lambda x, look=look, local=local: local(look(x)) for look, local in cases.values()]
    errors = np.zeros((len(cases), 5, 2))
    for seed, photo in enumerate(KNOWN[:5]):
        runs = zip(cases.values(), follow_retouches(photo, seed, edits), strict=True)
        for case, ((look, _), (truths, _, ours)) in enumerate(runs):
            wanted = list(map(look, truths))
            errors[case, seed] = [mean_difference(wanted, each) for each in (ours, truths)]
    rows = [
        [name, *(f"{error:.2f}" for error in (ours.mean(), ours.max(), size.mean()))]
        for name, (ours, size) in zip(cases, errors.swapaxes(1, 2), strict=True)
    ]
    return table(["ΔE from the wanted look", "Mean", "Worst album", "Size of the edit"], rows)


def speed():
    rng = np.random.default_rng(0)
    links, palettes, _ = problems.simulated_links(rng, problems.album_graph(rng, 865, 3482))
    solve = problems.simulated_solve(links, palettes)
    steps = itertools.cycle(np.linspace(0.1, 1, 10))

    def edited():
        return solve(Choices().with_edit(400, Edit.checked(exposure=next(steps))))

    edited()
    spent = duration(seconds(lambda: edited().photos, 9))
    return table(
        ["865 photos, 3,482 links", "Time"], [["An edit, and every photo's correction", spent]]
    )


def resolving():
    rng = np.random.default_rng(0)
    links, palettes, _ = problems.simulated_links(rng, problems.album_graph(rng, 865, 3482))
    changes = {
        "the first solve": Choices(),
        "then a cut": Choices().with_cut(400, 401),
        "a change of `keep_look`": Choices().with_cut(400, 401).with_settings(keep_look=0.3),
    }
    changes["a pin"] = changes["a change of `keep_look`"].with_pin(400)
    runs = []
    for _ in range(3):
        solve = problems.simulated_solve(links, palettes)
        runs.append([seconds(partial(solve, choices), 1) for choices in changes.values()])
    best = np.min(runs, axis=0)
    rows = [
        [name, duration(spent), f"{spent / best[0]:.0%}"]
        for name, spent in zip(changes, best, strict=True)
    ]
    return table(["865 photos, 3,482 links, two cores", "Time", "Share of the first"], rows)


def in_srgb(path, like=None):
    """A file's colours, read through its own profile or that of another file."""
    image = pyvips.Image.new_from_buffer(Path(path).read_bytes(), "")[:3]
    tagged = pyvips.Image.new_from_buffer(Path(like or path).read_bytes(), "")
    if tagged.get_typeof("icc-profile-data"):
        image = image.copy()
        image.set_type(pyvips.GValue.blob_type, "icc-profile-data", tagged.get("icc-profile-data"))
        return image.icc_transform("srgb", embedded=True, intent="relative", depth=8).numpy()
    return image.colourspace("srgb").numpy()


def through_consumer(format, photo, exported, scratch):
    """A photo as ffmpeg renders it with a .cube, or RawTherapee with a .pp3."""
    out = scratch / "rendered.png"
    if format == "cube":
        # A drive's colon would end the filter's argument, so the table is named from its folder.
        command = ["ffmpeg", "-y", "-i", photo, "-vf", f"format=rgb48le,lut3d={exported.name}", out]
    else:
        command = ["rawtherapee-cli", "-Y", "-n", "-b16", "-o", out, "-p", exported, "-c", photo]
    kept = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT", "TEMP") if name in os.environ}
    environment = {"HOME": str(scratch), **kept}
    subprocess.run(command, check=True, capture_output=True, cwd=exported.parent, env=environment)
    return in_srgb(out, photo if format == "cube" else None)


def export_errors(scratch, picture, profile, formats):
    """For each format: the consumer's ΔE from `fix`, and the error that the export reports."""
    folder = scratch / "in"
    folder.mkdir()
    for name, image in (
        ("a.tif", picture),
        ("b.tif", relight(picture[:, 30:], [-0.9, -0.6, -0.2])),
    ):
        pyvips.Image.new_from_array(image, interpretation="srgb").icc_transform(
            profile, input_profile="srgb"
        ).write_to_file(folder / name)
    album = sl.Album(folder, cache=False)
    album.pin("a.tif")
    album.solve().save(scratch / "out")
    errors = []
    for format in formats:
        reported = export(scratch / "out", format, scratch / format).errors["b.tif"]
        rendered = through_consumer(
            format, folder / "b.tif", scratch / format / f"b.tif.{format}", scratch
        )
        errors.append((difference(rendered, in_srgb(scratch / "out/b.tif")), reported))
    return errors


def exports():
    rows = []
    for profile in ("srgb", "p3"):
        errors = []
        for album in ("sceaux", "park_objects", "davis"):
            with tempfile.TemporaryDirectory() as scratch:
                errors.append(
                    export_errors(Path(scratch), load(files_of(album)[2]), profile, ("cube", "pp3"))
                )
        rows.append([profile, *(f"{error:.2f}" for error in np.max(errors, axis=0)[:, 0])])
    return table(
        [
            "ΔE from `fix`, worst of three photos",
            ".cube through ffmpeg",
            ".pp3 through RawTherapee",
        ],
        rows,
    )

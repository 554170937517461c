"""The drop-ins against what they replace."""

import subprocess
import sys

import numpy as np
import quadprog

from benchmarks import problems
from benchmarks.data import files_of, load, tool
from benchmarks.measure import duration, seconds, table, times
from benchmarks.panoramas import (
    COMPENSATORS,
    compensated,
    seam_error,
    tiles_of,
    unevenly_lit,
    vignetted,
)
from samelight import compat


def seconds_per_call(solve, problem):
    calls = max(1, 20_000 // len(problem[1]) ** 2)
    return seconds(lambda: [solve(*problem) for _ in range(calls)], 7) / calls


def qp():
    rng, rows = np.random.default_rng(0), []
    for size in (10, 20, 50, 100, 200, 500):
        g, a, c, b = problems.dense_qp(rng, size, 2 * size)
        box = np.hstack([np.eye(size), -np.eye(size)]), np.full(2 * size, -0.5)
        row = [size]
        for problem in ((g, a, c, b), (g, a, *box), (g, a, c, b - 1e6)):
            ours, theirs = (seconds_per_call(each.solve_qp, problem) for each in (compat, quadprog))
            row.append(f"{times(theirs, ours)} ({duration(ours)})")
        rows.append(row)
    return table(["Variables", "Dense constraints", "Bounds", "None that binds"], rows)


def importing():
    def in_new_process(code):
        return seconds(lambda: subprocess.run([sys.executable, "-c", code], check=True), 7)

    numpy, rows = in_new_process("import numpy"), []
    # Names load on first use, so the bare import alone would say little.
    for code in ("import samelight", "from samelight import qp", "from samelight import harmonize"):
        ours = in_new_process(code)
        rows.append([f"`{code}`", duration(ours), duration(numpy), times(ours, numpy)])
    return table(["A new process", "Time", "`import numpy`", "Cost"], rows)


def seams():
    def other_settings(tile, rng):
        return tool("make_album").spoil(tile / 255, rng, False) * 255

    def gain_alone(tile, rng):
        return tile * rng.uniform(0.65, 1)

    def with_vignetting(tile, rng):
        return other_settings(vignetted(tile), rng)

    albums = ("sceaux", "lund", "ettlingen", "sacre_coeur", "conch", "park_objects")
    photos, rows = [load(files_of(album)[4], 1000)[..., ::-1] for album in albums], []
    for name, spoil, jitter in (
        ("exposure, white balance and tone curve", other_settings, 0),
        ("the same, misaligned by up to 3 px", other_settings, 3),
        ("the same, misaligned by up to 15 px", other_settings, 15),
        ("the same, with vignetting", with_vignetting, 0),
        ("one gain on the stored values", gain_alone, 0),
        ("the same, misaligned by up to 15 px", gain_alone, 15),
        ("light that falls across each tile", unevenly_lit, 0),
    ):
        errors = []
        for seed, photo in enumerate(photos):
            tiles = tiles_of(photo, spoil, np.random.default_rng(seed), jitter)
            errors.append(
                [seam_error(tiles, compensated(make(), tiles)) for make in COMPENSATORS.values()]
            )
        rows.append([name, *(f"{error:.2f}" for error in np.mean(errors, axis=0))])
    return table(["Tiles differ by", *COMPENSATORS], rows)

"""Reproduces the shipped codebook and classifiers.

    python -m training.matchability [--keep-codebook]

The albums are those of the development photos whose licences allow it. docs/method.md credits them.
"""

import subprocess
import sys

import numpy as np
from sklearn.cluster import MiniBatchKMeans

from benchmarks.data import PHOTOS, files_of, load
from benchmarks.problems import prepare
from samelight import _core
from samelight.prediction.photo_features import CODEBOOK_FILE

ALBUMS = ["subjects", "park_objects", "seneca", "conch", "lund", "davis"]


def sample_descriptors():
    rng = np.random.default_rng(0)
    paths = [
        path for album in [*ALBUMS, "originals"] for path in rng.permutation(files_of(album))[:25]
    ]
    return np.concatenate([_core.descriptors_of(prepare(load(path))) for path in paths])


def train_codebook():
    words = MiniBatchKMeans(
        1024, init="random", batch_size=8192, max_iter=10, max_no_improvement=None, random_state=0
    )
    np.save(
        CODEBOOK_FILE,
        np.rint(words.fit(sample_descriptors().astype(np.float32)).cluster_centers_).astype(
            np.uint8
        ),
    )


if __name__ == "__main__":
    if "--keep-codebook" not in sys.argv:
        train_codebook()
    for preset in ("default", "paper"):
        model = CODEBOOK_FILE.with_name(f"matchability-{preset}.json")
        command = [
            "matchability",
            "train",
            *(PHOTOS / album for album in ALBUMS),
            "--exclude",
            "masks",
        ]
        subprocess.run(
            [sys.executable, "-m", "samelight", *command, "--preset", preset, "-o", model],
            check=True,
        )

"""Reproduces the shipped eigenflows: python -m training.eigenflows"""

import cv2
import numpy as np

from benchmarks.data import PHOTOS
from samelight.constancy.disc import have_reliable_hue
from samelight.constancy.model import DEFAULT_FILE, FlowModel
from samelight.constancy.training import COMPONENTS, color_flow, principal_flows
from training import spectra


def chart(held_out):
    """(lights, 24, 3). Every third light is kept for testing."""
    paths = sorted((PHOTOS / "chart_28_lights/aligned").iterdir(), key=lambda path: int(path.stem))
    tiles = [cv2.imread(str(path))[10::20, 10::20, ::-1].reshape(-1, 3) / 255 for path in paths]
    return np.array([each for index, each in enumerate(tiles) if (index % 3 == 2) == held_out])


def training_pairs(rng):
    lights, patches = spectra.lights(False), spectra.reflectances(False)
    for _ in range(200):
        shares = rng.dirichlet([0.4, 0.4], 500)[..., None]
        mixed = (patches[rng.integers(len(patches), size=(500, 2))] * shares).sum(axis=1)
        mixed *= np.exp2(rng.uniform(-3, 0.5, (500, 1)))
        camera = spectra.CAMERAS[rng.integers(3)]
        yield [
            spectra.photograph(mixed, light, camera, rng.random())
            for light in rng.choice(lights, 2, replace=False)
        ]
    tiles = chart(False)
    for _ in range(45):
        yield rng.choice(tiles, 2, replace=False)


if __name__ == "__main__":
    flows = []
    for a, b in training_pairs(np.random.default_rng(0)):
        usable = have_reliable_hue(a, b)
        flows += [color_flow(a[usable], b[usable]), color_flow(b[usable], a[usable])]
    FlowModel(principal_flows(flows, COMPONENTS)).save(DEFAULT_FILE)

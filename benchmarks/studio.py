"""Made-up studio photos: cut-out subjects before plain backdrops. Tests use these too."""

import warnings

import cv2
import numpy as np

import samelight as sl
from benchmarks.measure import table
from benchmarks.scenes import difference, relight, sample
from benchmarks.sequences import as_jpeg

SIDE = 320
PAPERS = {
    "light grey": (205, 205, 207),
    "white": (238, 238, 238),
    "charcoal": (48, 48, 50),
    "blue": (95, 150, 205),
    "pink": (228, 165, 180),
    "orange": (220, 110, 45),
}
# Stops for each channel.
DYES = [0, 0, 0], [0.5, -0.3, 0], [-0.6, 0.1, -0.1], [-0.7, -0.7, -0.7], [-0.8, -0.3, 0.4]
_PICTURES = "astronaut", "coffee", "chelsea", "china", "flower", "immunohistochemistry"


def subject(number):
    """A patch of a photo. The first 24 share no texture, and later ones are their mirror images."""
    picture = sample(_PICTURES[number % len(_PICTURES)])
    row, column = divmod(number // len(_PICTURES) % 4, 2)
    part = np.array_split(np.array_split(picture, 2)[row], 2, axis=1)[column]
    return cv2.resize(part[:, :: -1 if number // 24 % 2 else 1], (SIDE, SIDE))


def staged(picture, paper, seed=0, *, falloff=0.2, portrait=False):
    """The middle of the picture, as an object with a soft shadow or as a head and shoulders."""
    rng = np.random.default_rng(seed)
    y, x = np.mgrid[:SIDE, :SIDE] / SIDE
    centre, radii = rng.uniform(0.45, 0.55, 2), rng.uniform(0.24, 0.34, 2)
    shape = ((x - centre[0]) / radii[0]) ** 2 + ((y - centre[1]) / radii[1]) ** 2 < 1
    if portrait:
        shape |= ((x - centre[0]) / 0.6) ** 2 + ((y - 1.05) / 0.3) ** 2 < 1
    outline, shadow = (cv2.GaussianBlur(shape * 1.0, (0, 0), blur) for blur in (1, 10))
    light = 1 - 2 * falloff * ((x - 0.5) ** 2 + (y - 0.4) ** 2)
    behind = (light * (1 - 0.2 * np.pad(shadow, [(12, 0), (0, 0)])[:SIDE]))[..., None] * paper
    photo = behind + outline[..., None] * (picture - behind) + rng.normal(0, 1.5, behind.shape)
    return np.rint(photo).clip(0, 255).astype(np.uint8)


def miscast(truths, seed=0):
    """As JPEGs under other camera settings. The first is true."""
    rng, count = np.random.default_rng(seed), len(truths)
    stops = rng.uniform(-0.5, 0.25, (count, 1)) + rng.uniform(-0.25, 0.25, (count, 1)) * [1, 0, -1]
    stops += rng.normal(0, 0.03, (count, 3))
    stops[0] = 0
    return [as_jpeg(relight(truth, each)) for truth, each in zip(truths, stops, strict=True)]


def packshots(paper, numbers, **staging):
    return [staged(subject(number), paper, number, **staging) for number in numbers]


def colourways(paper, dyes=DYES, **staging):
    return [staged(relight(subject(2), dye), paper, **staging) for dye in dyes]


def errors(images, truths):
    return np.array([difference(*both) for both in zip(images, truths, strict=True)])


def backdrops():
    albums = {f"8 products on {name}": packshots(paper, range(8)) for name, paper in PAPERS.items()}
    grey = PAPERS["light grey"]
    albums["50 products on light grey"] = packshots(grey, range(50))
    albums["8 portraits under a spotlight"] = packshots(grey, range(8), falloff=0.6, portrait=True)
    albums["5 colourways"] = colourways(grey)
    rows = []
    warnings.filterwarnings("ignore", ".*is unchanged")
    for name, truths in albums.items():
        photos = miscast(truths)
        fixed = (sl.harmonize(photos, reference=0, only_shared=only) for only in (True, False))
        found = (errors(each, truths) for each in (photos, *fixed))
        rows.append([name, *(f"{each.mean():.1f} ({each.max():.1f})" for each in found)])
    return table(["CIEDE2000 (worst photo)", "Input", "`--only-shared`", "Default"], rows)

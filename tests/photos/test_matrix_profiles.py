"""Corrections in profiles of curves and a matrix, against Little CMS in floating point."""

import struct

import numpy as np
import pytest
from imagecodecs import cms_profile, cms_transform

from samelight.color.correction import Correction
from samelight.color.spaces import from_linear, to_linear
from samelight.color.stages import GainField
from samelight.edits.edit import Edit
from samelight.photos import icc
from samelight.photos.color_space import ColorSpace
from samelight.photos.matrix_profiles import MatrixProfile

PROPHOTO = (0.3457, 0.3585, 0.7347, 0.2653, 0.1596, 0.8404, 0.0366, 0.0001)
LINEAR_SRGB = icc.matrix_profile("linear", icc.SRGB_PRIMARIES, 1)


def with_tags(profile, **tags):
    """With the new data at its end."""
    profile = bytearray(profile)
    for name, data in tags.items():
        struct.pack_into(">II", profile, profile.index(name.encode()) + 4, len(profile), len(data))
        profile += data + bytes(-len(data) % 4)
    return len(profile).to_bytes(4) + bytes(profile[4:])


def fixed(*values):
    return np.rint(np.multiply(values, 65536)).astype(">i4").tobytes()


def parametric(kind, *values):
    return struct.pack(">4s4xH2x", b"para", kind) + fixed(*values)


def adobe_with(*curves):
    return with_tags(icc.adobe_rgb(), **dict(zip(("rTRC", "gTRC", "bTRC"), curves, strict=True)))


REC709 = 1 / 0.45, 1 / 1.099, 0.099 / 1.099, 1 / 4.5, 0.081
PROFILES = {
    "Adobe RGB": icc.adobe_rgb(),
    "ProPhoto": icc.matrix_profile("ProPhoto", PROPHOTO, 1.8),
    "Display P3": icc.coded_profile(12, 13),
    "linear Rec. 2020": icc.coded_profile(9, 8),
    "Rec. 709's curve": adobe_with(*[parametric(3, *REC709)] * 3),
    "a power for each channel": adobe_with(*(parametric(0, power) for power in (1.8, 2, 2.4))),
    "the other formulas": adobe_with(
        parametric(1, 2.2, 0.95, 0.05),
        parametric(2, 2.2, 0.98, 0.01, 0.02),
        parametric(4, 2, 0.9, 0.09, 0.3, 0.1, 0.01, 0.0124),
    ),
    "no curve": adobe_with(*[b"curv" + bytes(8)] * 3),
    "a tinted white": with_tags(icc.adobe_rgb(), bXYZ=b"XYZ \0\0\0\0" + fixed(0.18, 0.075, 0.9)),
}
CORRECTIONS = {
    "two stops": Edit(exposure=2, temperature=0.4).look().correction(),
    "dark and vivid": Edit(exposure=-1, saturation=0.6).look().correction(),
    "a field": Correction((GainField(np.linspace(0.6, 2, 12).reshape(2, 2, 1, 3)),)),
}


def by_lcms(image, source, target):
    return cms_transform(
        np.float32(image), source, target, colorspace="rgb", outcolorspace="rgb", intent=1
    )


@pytest.mark.parametrize("correction", CORRECTIONS)
@pytest.mark.parametrize("name", PROFILES)
def test_every_colour_agrees_with_lcms(name, correction):
    profile, correction = PROFILES[name], CORRECTIONS[correction]
    # Squared, so that many are dark or on the gamut's edge.
    image = np.uint8(256 * np.random.default_rng(0).random((100, 100, 3)) ** 2)
    working = from_linear(by_lcms(image / 255, profile, LINEAR_SRGB))
    expected = by_lcms(to_linear(correction.render(working)), LINEAR_SRGB, profile).clip(0, 1)
    space = ColorSpace(profile)
    errors = abs(space.around(correction, 33).render(image) - 255 * expected)
    # A profile's matrix has 16 bits. In a bright colour's empty channel, the last is two levels.
    assert errors.max() < 2.5
    assert np.quantile(errors, 0.99) < 1
    assert (
        abs(to_linear(space.into_working().render(image / 255)) - to_linear(working)).max() < 1e-3
    )


def test_a_grey_profile_follows_its_power():
    levels = np.arange(256, dtype=np.uint8)[None]
    brighter = Edit(exposure=2).look().correction()
    working = brighter.render(from_linear((levels / 255) ** 1.8))
    found = ColorSpace(cms_profile("gray", gamma=1.8)).around(brighter, 33).render(levels)
    assert abs(found - 255 * to_linear(working.clip(0, 1)) ** (1 / 1.8)).max() <= 0.6


@pytest.mark.parametrize(
    "curve",
    [b"", b"curv\0\0\0\0\xff\0\0\0", parametric(9, 1), parametric(3, 1), parametric(0, -1)],
)
def test_a_damaged_curve_is_not_read(curve):
    assert MatrixProfile.read(adobe_with(curve, curve, curve)) is None


def test_a_table_takes_precedence():
    assert MatrixProfile.read(icc.adobe_rgb().replace(b"cprt", b"A2B0")) is None

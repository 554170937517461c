"""Renders reflectances under real lights through real cameras, with colour-science's data."""

import warnings
from functools import cache

import numpy as np

from samelight.color.spaces import from_linear

with warnings.catch_warnings(action="ignore"):
    import colour

WAVELENGTHS = np.arange(400, 701, 10)


def _sampled(distribution):
    values = distribution.values.reshape(len(distribution.wavelengths), -1)
    return np.array(
        [np.interp(WAVELENGTHS, distribution.wavelengths, column) for column in values.T]
    ).squeeze()


@cache
def lights(held_out):
    """Standard illuminants and black bodies to train on; measured lamps to test on."""
    if held_out:
        return np.array(
            [
                _sampled(light)
                for name, light in colour.SDS_LIGHT_SOURCES.items()
                if name not in ("LPS", "SA", "SC")
            ]
        )
    black_bodies = map(colour.sd_blackbody, (2200, 2700, 3400, 4500, 7000, 10000, 20000))
    return np.array(
        [_sampled(light) for light in (*colour.SDS_ILLUMINANTS.values(), *black_bodies)]
    )


@cache
def reflectances(held_out):
    if held_out:
        return _sampled(colour.quality.cfi2017.load_TCS_CIE2017(colour.SpectralShape(380, 780, 5)))
    return _sampled(colour.characterisation.read_training_data_rawtoaces_v1())


DAYLIGHT = _sampled(colour.SDS_ILLUMINANTS["D65"])
_OBSERVER = _sampled(colour.MSDS_CMFS["CIE 1931 2 Degree Standard Observer"]).T
CAMERAS = [_OBSERVER, *(_sampled(each).T for each in colour.MSDS_CAMERA_SENSITIVITIES.values())]
# Takes a reflectance to linear sRGB in daylight.
SRGB = (DAYLIGHT[:, None] * _OBSERVER / (DAYLIGHT @ _OBSERVER[:, 1])) @ colour.RGB_COLOURSPACES[
    "sRGB"
].matrix_XYZ_to_RGB.T


def photograph(spectra, light, camera, balance):
    """sRGB from a camera calibrated in daylight, white-balanced `balance` of the way."""
    in_daylight, patches = DAYLIGHT[:, None] * camera / (DAYLIGHT @ camera), reflectances(False)
    matrix = np.linalg.lstsq(patches @ in_daylight, patches @ SRGB, rcond=None)[0]
    response = light[:, None] * camera / (DAYLIGHT @ camera)
    response = response / response.sum(axis=0) ** balance
    response = response @ matrix
    return from_linear((spectra @ response / response.sum(axis=0).max()).clip(0, 1))

"""Edits as photo editors make them, on sRGB bytes. They share nothing with samelight's model."""

import cv2
import numpy as np

from benchmarks.scenes import relight, to_bytes

# The centres of the bands of an HSL panel, in degrees.
BANDS = {
    "red": 0,
    "orange": 30,
    "yellow": 60,
    "green": 120,
    "aqua": 180,
    "blue": 225,
    "purple": 270,
    "magenta": 315,
}


def hsl_panel(image, **bands):
    """Each band has a turn in degrees, a factor on saturation and a change of lightness."""
    hue, light, saturation = cv2.split(cv2.cvtColor(np.float32(image / 255), cv2.COLOR_RGB2HLS))
    centres = [*BANDS.values(), 360]
    position = np.interp(hue, centres, range(len(centres)))
    eased = position - np.sin(2 * np.pi * position) / (2 * np.pi)
    settings = np.array([bands.get(name, (0, 1, 0)) for name in [*BANDS, "red"]])
    turn, factor, lift = (np.interp(eased, range(len(centres)), each) for each in settings.T)
    colorful = np.minimum(1, np.ptp(image, axis=-1) / 50)  # greys have no hue to go by
    light = light + 2 * lift * colorful * light * (1 - light)
    edited = np.dstack([(hue + turn) % 360, light, (saturation * factor).clip(0, 1)])
    return to_bytes(cv2.cvtColor(np.float32(edited), cv2.COLOR_HLS2RGB))


def teal_and_muted(image):
    return hsl_panel(image, blue=(-35, 1.1, -0.1), green=(-10, 0.5, 0), yellow=(0, 0.6, 0))


def bright_skin(image):
    return hsl_panel(image, orange=(4, 0.85, 0.2), red=(8, 1, 0.1), blue=(0, 0.5, -0.2))


def turned_in_lab(image):
    """Blues to teal and duller greens once more, by the hue angle of CIELAB."""
    light, a, b = cv2.split(cv2.cvtColor(np.float32(image / 255), cv2.COLOR_RGB2Lab))
    color = a + 1j * b
    blue, green = (
        np.exp(-((np.angle(color * np.exp(-1j * np.radians(centre))) / 0.6) ** 2))
        for centre in (270, 125)
    )
    color = color * np.exp(-0.7j * blue) * (1 - 0.55 * green)
    lab = np.dstack([light, color.real, color.imag])
    return to_bytes(cv2.cvtColor(np.float32(lab), cv2.COLOR_Lab2RGB))


def _places(image):
    height, width = image.shape[:2]
    return np.mgrid[-1 : 1 : height * 1j, -1 : 1 : width * 1j][..., None]


def vignette(image, stops=-1.5):
    y, x = _places(image)
    return relight(image, stops * (x**2 + y**2) / 2)


def graduated(image, stops=-1.0):
    """Darkens the upper half, as for a sky."""
    return relight(image, stops * np.clip(-1.4 * _places(image)[0], 0, 1))


def brushed(image):
    """One patch is painted lighter and redder."""
    y, x = _places(image)
    return relight(image, (np.hypot(x - 0.3, y - 0.2) < 0.3) * np.array([1.2, 0.5, 0.4]))

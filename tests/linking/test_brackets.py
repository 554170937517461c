import numpy as np
import PIL.Image
import pytest

from samelight.linking.brackets import bracket_offsets
from samelight.photos.capture import read_capture
from samelight.photos.metadata.tiff_tags import read_exif

AUTO, MANUAL, BRACKETING = range(3)


def offsets(mode, *, speed=100, iso=100, bias=0, focal=50, second=None):
    frames = np.stack(np.broadcast_arrays(speed, iso, bias, focal), axis=1).tolist()
    captures = []
    for index, (speed, iso, bias, focal) in enumerate(frames):
        exif = PIL.Image.Exif()
        time = f"2026:05:01 12:00:{second[index] if second else 3 * index:02}"
        tags = {33434: 1 / speed, 34855: int(iso), 37380: float(bias), 37386: float(focal)}
        exif.get_ifd(34665).update({**tags, 36867: time, 41986: mode})
        captures.append(read_capture(read_exif(exif.tobytes()[6:])))
    return bracket_offsets(captures).round(2).tolist()


@pytest.mark.parametrize(
    ("mode", "settings"),
    [
        (MANUAL, {"iso": [400, 640, 800, 1250]}),  # Auto ISO
        (MANUAL, {"iso": [400, 800, 1600]}),
        (MANUAL, {"speed": [100, 200, 400], "iso": [1600, 1250, 1000]}),
        (MANUAL, {"speed": [100, 125, 400]}),  # trying for the right exposure
        (MANUAL, {"speed": [100, 100, 200, 400, 400]}),  # following the light
        (AUTO, {"bias": [0, 0, -0.7, -0.7, 0.7, 0.7]}),
        (AUTO, {"bias": [0, -1, 1], "focal": [24, 70, 35]}),
        (AUTO, {"speed": [100, 400, 25]}),
    ],
)
def test_ordinary_shooting_is_no_bracket(mode, settings):
    assert not any(offsets(mode, **settings))


@pytest.mark.parametrize(
    ("mode", "settings", "expected"),
    [
        (MANUAL, {"speed": [60, 250, 15]}, [0, -2, 2]),
        (MANUAL, {"speed": [8, 15, 30, 60, 125]}, [2, 1, 0, -1, -2]),
        (MANUAL, {"bias": [0, -1, 1], "iso": [400, 200, 800]}, [0, -1, 1]),
        (AUTO, {"bias": [0, -0.7, 0.7] * 2}, [0, -0.67, 0.67] * 2),
        (AUTO, {"bias": [0, 0, 0, -2, 2, 0]}, [0, 0, 0, -2, 2, 0]),
        (AUTO, {"bias": [0, 0, -1, -1, 1, 1], "second": [0, 0, 1, 1, 2, 2]}, [0, 0, -1, -1, 1, 1]),
        (BRACKETING, {"iso": [400, 200, 800]}, [0, -1, 1]),
        (BRACKETING, {"bias": [0, -0.3]}, [0, -0.33]),
    ],
)
def test_brackets_are_found(mode, settings, expected):
    assert offsets(mode, **settings) == expected

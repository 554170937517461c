"""Things that happen to photos, simulated. Tests use these too."""

from functools import cache

import cv2
import numpy as np
import PIL.Image

from samelight.color.spaces import from_linear, to_linear


def _write(image, text, place, size, color=(255, 255, 255), opacity=1.0):
    ink = np.zeros(image.shape[:2], np.uint8)
    cv2.putText(ink, text, place, cv2.FONT_HERSHEY_DUPLEX, size, 255, 2, cv2.LINE_AA)
    share = ink[..., None] * (opacity / 255)
    return np.rint(image + share * (np.array(color) - image)).astype(np.uint8)


def corner_mark(image):
    return _write(
        image, "(c) Example Studio 2026", (image.shape[1] - 340, image.shape[0] - 20), 0.8
    )


def centre_mark(image):
    place = image.shape[1] // 2 - 170, image.shape[0] // 2
    return _write(image, "PROOF COPY", place, 1.8, opacity=0.6)


def tiled_mark(image):
    for y in range(50, image.shape[0], 110):
        for x in range(10, image.shape[1], 210):
            image = _write(image, "preview", (x, y), 1.1, opacity=0.5)
    return image


def date_stamp(image):
    return _write(image, "2026-08-24 17:05", (16, 36), 0.9, (255, 150, 0))


def caption_bar(image):
    image = image.copy()
    image[-56:] = 225, 215, 190
    return _write(image, "Summer in the hills, day 3", (20, image.shape[0] - 18), 0.8, (40, 30, 90))


def logo(image):
    image = image.copy()
    blocks = np.random.default_rng(0).integers(30, 230, (6, 9, 3), np.uint8)
    image[-104:-20, 20:146] = blocks.repeat(14, axis=0).repeat(14, axis=1)
    return image


def frame(image):
    framed = np.full_like(image, (228, 220, 200))
    framed[30:-60, 30:-30] = image[30:-60, 30:-30]
    return _write(framed, "Example Studio", (40, image.shape[0] - 20), 0.8, (60, 60, 60))


OVERLAYS = {
    "a watermark in a corner": corner_mark,
    "a translucent one in the centre": centre_mark,
    "a tiled one": tiled_mark,
    "a date stamp": date_stamp,
    "a caption bar": caption_bar,
    "a logo": logo,
    "a frame with a caption": frame,
}


def relight(image, stops):
    """Changes exposure and white balance: stops for all channels, or for each."""
    linear = to_linear(image / 255) * np.exp2(stops)
    return np.rint(255 * from_linear(linear.clip(0, 1))).astype(np.uint8)


def dappled(image, stops=0.0, seed=0):
    """Under light that is uneven too, as when the sun or a lamp has moved. No curve undoes it."""
    blotches = np.random.default_rng(seed).normal(0, 0.25, (9, 12))
    uneven = cv2.resize(blotches, image.shape[1::-1], interpolation=cv2.INTER_CUBIC)
    return relight(image, stops + uneven[..., None])


def flared(image):
    """With a magenta glow from the top left corner."""
    y, x = np.indices(image.shape[:2]) / np.reshape(image.shape[:2], (2, 1, 1))
    return relight(image, np.exp(-2 * (x**2 + y**2))[..., None] * [0.7, 0.3, 0.6])


def as_night(image, seed=0, ambient=0.03, lamps=4):
    """A dark sky, faint blue light from it, and pools of warm lamplight on the ground."""
    rng = np.random.default_rng(seed)
    y, x = np.indices(image.shape[:2]) / np.reshape(image.shape[:2], (2, 1, 1))
    light = ambient * np.array([0.7, 0.85, 1.3]) * (0.3 + 0.7 * np.clip(2.5 * y, 0, 1))[..., None]
    for across, down, radius in rng.uniform([0.1, 0.5, 0.08], [0.9, 0.9, 0.16], (lamps, 3)):
        pool = np.exp(-((x - across) ** 2 + (y - down) ** 2) / (2 * radius**2))
        light = light + 0.7 * pool[..., None] * [1.0, 0.7, 0.35]
    return relight(image, np.log2(light))


@cache
def sample(name):
    """A photo that scikit-learn or scikit-image installs."""
    if name in ("china", "flower"):
        from sklearn.datasets import load_sample_image

        return load_sample_image(f"{name}.jpg")
    from skimage import data

    return getattr(data, name)()


def dead_leaves(rng, width, height):
    """Overlapping discs of all sizes: a scene that has detail at every scale, as a photo does."""
    count = width * height // 120
    radii = np.minimum(5 / rng.random(count) ** 0.5, 160)
    colors = rng.uniform(30, 220, (count, 1)) * np.exp(rng.normal(0, 0.12, (count, 3)))
    centres = rng.integers([width, height], size=(count, 2))
    image = np.full((height, width, 3), 110, np.uint8)
    for centre, radius, color in zip(centres.tolist(), radii, colors.tolist(), strict=True):
        cv2.circle(image, centre, int(radius), color, -1, cv2.LINE_AA)
    return image


def view(photo, centre=(0.5, 0.5), zoom=1.2, turn=0.0, bend=0.0, size=(400, 300)):
    """Part of a photo, and the (x, y) in the photo of each of its pixels."""
    width, height = size
    y, x = np.mgrid[:height, :width]
    offsets = (x - width / 2 + bend * np.sin(y / 45)) + 1j * (
        y - height / 2 + bend * np.cos(x / 55)
    )
    places = offsets * np.exp(1j * np.radians(turn)) / zoom
    places += centre[0] * photo.shape[1] + 1j * centre[1] * photo.shape[0]
    places = np.dstack([places.real, places.imag]).astype(np.float32)
    return cv2.remap(photo, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT), places


def spoiled_views(photo, count, seed=0, size=(400, 300)):
    """Overlapping views as they truly are, and under other camera settings. The first is true."""
    rng = np.random.default_rng(seed)
    truths = [
        view(
            photo, rng.uniform(0.42, 0.58, 2), rng.uniform(1.1, 1.5), rng.uniform(-12, 12), 3, size
        )[0]
        for _ in range(count)
    ]
    stops = rng.uniform(-1, -0.1, (count, 1)) + rng.uniform(-0.25, 0.25, (count, 3))
    stops[0] = 0
    return truths, [relight(truth, each) for truth, each in zip(truths, stops, strict=True)]


def saturate(image, factor):
    gray = (image @ [0.299, 0.587, 0.114])[..., None]
    return np.rint(gray + factor * (image - gray)).clip(0, 255).astype(np.uint8)


def difference(a, b):
    """Mean CIEDE2000 between two 8-bit pictures, after a shrink that removes noise."""
    from skimage.color import deltaE_ciede2000, rgb2lab

    small = (
        cv2.resize(each, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA) for each in (a, b)
    )
    return float(deltaE_ciede2000(*map(rgb2lab, small)).mean())


def bursts(folder, photos, frames=20):
    """For each photo, a burst from each of two cameras that differ in colour and by an hour."""
    rng = np.random.default_rng(0)
    cameras = {"One": ((0.45, 0.5), 1.0, 0, 12), "Two": ((0.56, 0.52), 1.4, [-0.8, -0.5, -0.2], 13)}
    for scene, photo in enumerate(photos):
        for camera, (centre, zoom, stops, hour) in cameras.items():
            for index in range(frames):
                picture, _ = view(photo, centre + rng.normal(0, 0.004, 2), zoom, rng.normal(0, 0.5))
                exif = PIL.Image.Exif()
                exif.update(
                    {272: camera, 306: f"2026:05:01 {hour}:{10 * scene:02}:{index // 4:02}"}
                )
                picture = PIL.Image.fromarray(relight(picture, np.add(stops, rng.normal(0, 0.08))))
                picture.save(folder / f"{camera}_{scene}_{index:02}.jpg", quality=92, exif=exif)


def flickering_fade(photo, count):
    """A slow pan that fades by two stops and reddens, without and with flicker."""
    rng = np.random.default_rng(0)
    steady, flickering = [], []
    for time in np.linspace(0, 1, count):
        picture, _ = view(photo, (0.48 + 0.04 * time, 0.5), size=(320, 240))
        stops = -0.3 - time * np.array([1.7, 2, 2.3])
        steady.append(relight(picture, stops))
        flickering.append(relight(picture, stops + rng.normal(0, 0.15) + rng.normal(0, 0.04, 3)))
    return steady, flickering


def flicker_and_fade(steady, before, after):
    """The share of the flicker that is gone, measured from frame to frame, and of the fade kept."""
    truth, was, now = (
        np.array([frame.mean(axis=(0, 1)) for frame in each]) for each in (steady, before, after)
    )
    gone = 1 - np.diff(now - truth, axis=0).std() / np.diff(was - truth, axis=0).std()
    return gone, (now[:10].mean() - now[-10:].mean()) / (truth[:10].mean() - truth[-10:].mean())


def retouch(image):
    """What someone might do in another program: warmer, matte blacks, more contrast and colour."""
    tones = relight(image, [0.25, 0.05, -0.3]) / 255
    tones = 0.04 + 0.96 * (tones - 0.25 * np.sin(2 * np.pi * tones) / (2 * np.pi))
    return saturate(255 * tones, 1.15)


def to_bytes(image):
    return np.uint8(np.rint(255 * image.clip(0, 1)))

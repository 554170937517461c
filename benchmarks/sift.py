"""The peer of the matcher: OpenCV's SIFT, matched by one matrix product, and USAC."""

import cv2
import numpy as np


def features(image):
    """1,500 points of RootSIFT, with a generous contrast threshold so that there are that many."""
    gray = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    points, descriptors = cv2.SIFT_create(1500, contrastThreshold=0.02).detectAndCompute(gray, None)
    if descriptors is None:
        return np.zeros((0, 2), np.float32), np.zeros((0, 128), np.float32)
    return cv2.KeyPoint_convert(points), np.sqrt(descriptors / descriptors.sum(1, keepdims=True))


def matches(a, b):
    """The matches that pass the ratio test, are one to one, and fit one homography.

    Takes the `features` of two images, and returns (x, y) in each, as two arrays (n, 2).
    """
    nothing = a[0][:0], b[0][:0]
    if min(len(a[0]), len(b[0])) < 4:
        return nothing
    similarity = a[1] @ b[1].T
    rows, nearest = np.arange(len(similarity)), similarity.argmax(1)
    best = similarity[rows, nearest]
    similarity[rows, nearest] = 0
    # RootSIFT has unit length, so a squared distance is 2 - 2 * similarity.
    (distinct,) = np.nonzero(1 - best < 0.8**2 * (1 - similarity.max(1)))
    in_b, first = np.unique(nearest[distinct], return_index=True)
    if len(in_b) < 4:
        return nothing
    points_a, points_b = a[0][distinct[first]], b[0][in_b]
    _, fits = cv2.findHomography(points_a, points_b, cv2.USAC_FAST, 4)
    if fits is None:
        return nothing
    fits = fits.ravel().astype(bool)
    return points_a[fits], points_b[fits]


def inliers(a, b):
    return len(matches(a, b)[0])

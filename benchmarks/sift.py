"""The peer of the matcher: OpenCV's SIFT, brute-force matching and RANSAC."""

import cv2
import numpy as np


def features(image):
    """1,500 points of RootSIFT, with a generous contrast threshold so that there are that many."""
    gray = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    points, descriptors = cv2.SIFT_create(1500, contrastThreshold=0.02).detectAndCompute(gray, None)
    if descriptors is None:
        return np.zeros((0, 2), np.float32), np.zeros((0, 128), np.float32)
    return cv2.KeyPoint_convert(points), np.sqrt(descriptors / descriptors.sum(1, keepdims=True))


def inliers(a, b):
    """How many matches pass the ratio test, are one to one, and fit one homography."""
    if min(len(a[0]), len(b[0])) < 4:
        return 0
    nearest = cv2.BFMatcher().knnMatch(a[1], b[1], k=2)
    pairs = {
        one.trainIdx: one.queryIdx for one, two in nearest if one.distance < 0.8 * two.distance
    }
    if len(pairs) < 4:
        return 0
    _, fits = cv2.findHomography(a[0][list(pairs.values())], b[0][list(pairs)], cv2.RANSAC, 4)
    return 0 if fits is None else int(fits.sum())

"""The matcher's PatchMatch: an affine warp for each patch of a grid, grown from seeds.

A warp is a 3 x 2 array: where the patch's centre lands, and its steps right and down.
Each node builds on the one before, so only the work on one patch is vectorised.
"""

import numpy as np
from scipy.ndimage import map_coordinates

LEVEL, STEP, FLATNESS = 2, 4, 64 * 4**2
DOWN, RIGHT = (np.mgrid[:8, :8] - 3.5).reshape(2, -1)
OFFSETS = np.stack([np.ones(64), RIGHT, DOWN], axis=1)
NEIGHBOURS = (-1, 0), (0, -1), (1, 0), (0, 1)


def unit(values):
    centred = values - values.mean()
    length = np.sqrt(centred @ centred + FLATNESS)
    return centred / length, length


def moved(warp, dx, dy):
    return np.array([warp[0] + dx * warp[1] + dy * warp[2], warp[1], warp[2]])


def area(warp):
    return warp[1, 0] * warp[2, 1] - warp[1, 1] * warp[2, 0]


class Patch:
    def __init__(self, image, x, y, target_levels):
        block = image[STEP * y : STEP * y + 10, STEP * x : STEP * x + 10]
        self.is_flat = block[1:-1, 1:-1].std() < 2
        self.values, length = unit(block[1:-1, 1:-1].ravel())
        gradient = np.stack(
            [block[1:-1, 2:] - block[1:-1, :-2], block[2:, 1:-1] - block[:-2, 1:-1]]
        )
        jacobian = (OFFSETS.T[:, None] * gradient.reshape(2, 64)).reshape(6, 64) / (2 * length)
        jacobian -= jacobian.mean(axis=1, keepdims=True)
        self.solver = np.linalg.solve(
            jacobian @ jacobian.T + np.diag([0.03] * 2 + [3] * 4), jacobian
        )
        self.target_levels = target_levels

    def score(self, warp):
        """Normalised cross-correlation, on the target level whose pixels are nearest in size."""
        size = area(warp)
        if not 1 / 12 < size < 12 or (warp[1:] ** 2).sum() >= 2.5 * size:
            return -1
        level = min(max(LEVEL + round(np.log2(size)), 0), len(self.target_levels) - 1)
        image, scaled = self.target_levels[level], warp * 2 ** ((LEVEL - level) / 2)
        if not (2 < scaled[0, 0] < image.shape[1] - 2 and 2 < scaled[0, 1] < image.shape[0] - 2):
            return -1
        places = (OFFSETS @ scaled - 0.5).T[::-1]
        self.warped, _ = unit(map_coordinates(image, places, order=1, mode="nearest"))
        return self.values @ self.warped

    def refine(self, warp, score, steps):
        """Inverse-compositional Gauss-Newton, from the warp that was scored last."""
        for _ in range(steps):
            change = (self.solver @ (self.warped - score * self.values)).reshape(3, 2)
            trial = warp - change @ warp[1:]
            gain = self.score(trial) - score
            if gain > 0:
                warp, score = trial, score + gain
            if gain < 0.01:
                break
        return warp, score


class PatchField:
    def __init__(self, source, target):
        """From two `PreparedPhoto`s, of which only the patch images are used."""
        image = source.patch_image(LEVEL).astype(float)
        levels = [target.patch_image(level).astype(float) for level in range(7)]
        height, width = ((side - 6) // STEP for side in image.shape)
        patches = {(x, y): Patch(image, x, y, levels) for y in range(height) for x in range(width)}
        self.patches = {node: patch for node, patch in patches.items() if not patch.is_flat}
        self.warps, self.scores = np.zeros((height, width, 3, 2)), np.full((height, width), -1.0)
        self.news = {node: set() for node in self.patches}
        self.rng = np.random.default_rng(0)

    def search(self, seeds, sweeps):
        for source, *warp in seeds:
            place = source / 2
            node = tuple(int(each) for each in (place - 3) // STEP)
            warp = moved(np.array(warp) / [[2], [1], [1]], *(STEP * np.array(node) + 5 - place))
            if node in self.patches and not self.is_settled(node, warp):
                self.offer(node, warp, 0.2, 3)
        for sweep in range(sweeps):
            down, right = (-1) ** sweep, (-1) ** ((sweep + 1) // 2)
            for node in sorted(self.patches, key=lambda node: (down * node[1], right * node[0])):
                self.visit(node)
        return self.warps, self.scores

    def visit(self, node):
        x, y = node
        news, self.news[node] = self.news[node], set()
        before = self.scores[y, x]
        for dx, dy in (step for step in NEIGHBOURS if step in news):
            warp = moved(self.warps[y - dy, x - dx], STEP * dx, STEP * dy)
            if not self.is_settled(node, warp):
                self.offer(node, warp, 0.3, 2)
        if max(before, 0.3) < self.scores[y, x] < 0.8:
            for radius in (1.5, 0.75):
                dx, dy, grow, turn = self.rng.uniform(-radius, radius, 4) * [1, 1, 0.08, 0.08]
                warp = moved(self.warps[y, x], dx, dy)
                warp[1:] = [[1 + grow, turn], [-turn, 1 + grow]] @ warp[1:]
                self.offer(node, warp, 0.3, 2)

    def is_settled(self, node, warp):
        own, score = self.warps[node[::-1]], self.scores[node[::-1]]
        return score > 0.55 and ((own[0] - warp[0]) ** 2).sum() < 0.7**2 * area(own)

    def offer(self, node, warp, worth_refining, steps):
        (x, y), patch = node, self.patches[node]
        score = patch.score(warp)
        if score > max(worth_refining, self.scores[y, x] - 0.25):
            warp, score = patch.refine(warp, score, steps)
        if score > self.scores[y, x]:
            self.warps[y, x], self.scores[y, x] = warp, score
            for dx, dy in NEIGHBOURS:
                if score >= 0.55 and (x + dx, y + dy) in self.news:
                    self.news[x + dx, y + dy].add((dx, dy))

"""Whether the checks flag results that were spoiled on purpose, and spare the others."""

import json
from dataclasses import replace

import numpy as np

from benchmarks.albums import EVENTS
from benchmarks.data import NOT_PHOTOS, PHOTOS, SHARED
from benchmarks.measure import table
from samelight import pipeline
from samelight.color.correction import Correction
from samelight.color.spaces import LUMA
from samelight.color.stages import GainField
from samelight.edits.choices import Choices
from samelight.edits.edit import Edit
from samelight.linking.links import SAMPLES, LinkKind, Links, Overlap

OTHERS = "sacre_coeur", "sceaux", "park_objects", "subjects"
TRIES = 12  # photos of each album, for each way of spoiling
FIELD_SIDE = 32


class Trial:
    """A solved album, of which one photo at a time is spoiled."""

    def __init__(self, *albums):
        self.collection = pipeline.collect([PHOTOS / each for each in albums], exclude=NOT_PHOTOS)
        self.graph = pipeline.link(pipeline.describe(self.collection.photos))
        self.result = self.solve(self.graph)
        boxes = SHARED / "faces" / f"{albums[0]}.json"
        self.faces = json.loads(boxes.read_text()) if boxes.exists() else {}

    def solve(self, graph):
        return pipeline.solve(self.collection, pipeline.set_up(graph), Choices())

    def checks_with(self, index, *stages):
        """With more stages after the photo's own."""
        photo = self.result.photos[index]
        spoiled = replace(photo, correction=Correction((*photo.correction.stages, *stages)))
        decided = {**self.result.decided, index: spoiled}
        return replace(self.result, decided=decided).checks[index]

    def shown(self, index):
        pixels = self.graph.features[index].thumbnail()[..., :3]
        return self.result.photos[index].correction.apply(pixels) / 255

    def darker_faces(self, index, rng):
        """Only they go down, to between 1 and 1.5 stops under the darker of before and after."""
        boxes = self.faces.get(self.collection.photos[index].path.stem)
        if not boxes:
            return None
        before, after = self.graph.features[index].thumbnail()[..., :3] / 255, self.shown(index)
        gains = np.ones((FIELD_SIDE, FIELD_SIDE, 1, 3))
        factor = 2 ** (-rng.uniform(1, 1.5) / 2.2)
        for x, y, w, h in np.clip(boxes, 0, 1):
            was, now = (_part(each, x, y, w, h).mean() for each in (before, after))
            _part(gains, x, y, w, h)[:] = factor * min(1, was / now)
        return self.checks_with(index, GainField(gains))

    def washed_out(self, index, rng):
        """1 to 2 stops more, for a photo with light areas: slides, boards, skies."""
        if np.mean(self.shown(index) @ LUMA > 0.7) < 0.1:
            return None
        return self.checks_with(index, *Edit(exposure=rng.uniform(1, 2)).look().correction().stages)

    def cast(self, index, rng):
        """A third to a half of the sliders' range, in any direction."""
        turn = rng.uniform(1 / 3, 1 / 2) * np.exp(2j * np.pi * rng.random())
        edit = Edit(temperature=turn.real, tint=turn.imag)
        return self.checks_with(index, *edit.look().correction().stages)

    def wrong_link(self, index, rng):
        """The photo's only link pairs its colours with those of the least like photo."""
        palettes = np.array([each.palette for each in self.graph.features]) / 255
        means = palettes.mean(axis=1)
        other = np.linalg.norm(means - means[index], axis=1).argmax()
        pair = min(index, other), max(index, other)
        # In the order of their tones, as a false match of a repeated pattern would have them.
        sides = [each[np.argsort(each @ LUMA)] for each in palettes[list(pair), :SAMPLES]]
        wrong = Overlap.given((0.3, 0.3), np.stack(sides, axis=1), rng.random((SAMPLES, 2, 2)))
        added = Links.of({pair: replace(wrong, kind=LinkKind.TEXTURE)})
        kept = self.graph.links[self.graph.links.indices_without({index}, set())]
        return self.solve(replace(self.graph, links=kept + added)).checks[index]


def _part(image, x, y, w, h):
    rows, columns = image.shape[:2]
    return image[
        int(y * rows) : int((y + h) * rows) + 1, int(x * columns) : int((x + w) * columns) + 1
    ]


def flags():
    ways = Trial.darker_faces, Trial.washed_out, Trial.cast, Trial.wrong_link
    rows = []
    for album in (*EVENTS, *OTHERS):
        trial, rng = Trial(album), np.random.default_rng(0)
        checks = trial.result.checks
        row = [album, len(checks), sum(map(bool, checks)), sum(map(_harmed, checks))]
        for way in ways:
            tried = [way(trial, i, rng) for i in rng.permutation(len(checks))[:TRIES]]
            tried = [each for each in tried if each is not None]
            counts = sum(map(bool, tried)), sum(map(_harmed, tried)), len(tried)
            row.append("{} ({}) of {}".format(*counts) if tried else "")
        rows.append(row)
    header = ["Album", "Photos", "Flagged", "As worse", "Darkened faces", "Washed out", "Cast"]
    return table([*header, "Wrong link"], rows)


def _harmed(checks):
    return any(check.is_harm for check in checks)

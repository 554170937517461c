"""The linear SVM that predicts which pairs will match."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from samelight._types import Flags, Floats, PathLike
from samelight.documents import InvalidDataError, encode_document, reading_document
from samelight.errors import SamelightError
from samelight.prediction.features import FEATURES, FROM_METADATA

FORMAT_VERSION = 1
# With no face-tagged pairs to learn from, a shared person is worth half of the SVM's margin.
FACES_PRIOR = 0.5
_PENALTY = 100  # the SVM's C. Six weights need little regularising
_COST_OF_A_MISS = 1.5  # against a try in vain, which costs only time

# An album's features, and whether each pair matched.
Examples = tuple[dict[str, Floats], Flags]


@dataclass(frozen=True)
class Matchability:
    descriptors: str  # a key of FEATURES
    weights: dict[str, float]
    bias: float

    @classmethod
    @cache
    def shipped(cls, preset: str) -> "Matchability":
        return cls.load(Path(__file__).with_name("models") / f"matchability-{preset}.json")

    @classmethod
    def load(cls, path: PathLike) -> "Matchability":
        with reading_document(path, "a matchability model", FORMAT_VERSION, cls) as model:
            names = FEATURES.get(model.descriptors, ())
            if not names or not model.weights.keys() >= set(names):
                raise InvalidDataError("its weights do not fit its descriptors")
            if not np.isfinite([*model.weights.values(), model.bias]).all():
                raise InvalidDataError("a weight is not a number")
            return cls(model.descriptors, {name: model.weights[name] for name in names}, model.bias)

    def encode(self) -> bytes:
        return encode_document(FORMAT_VERSION, self)

    def score(self, features: dict[str, Floats]) -> Floats:
        """Above zero for the pairs that it calls matchable."""
        return np.asarray(
            self.bias + sum(weight * features[name] for name, weight in self.weights.items())
        )


def fit_matchability(
    kind: str, albums: Sequence[Examples], names: Sequence[str] | None = None
) -> Matchability:
    """Albums count alike, and once more without metadata, so that lacking it does no harm."""
    from sklearn.svm import LinearSVC

    names = list(names or FEATURES[kind])
    rows = np.column_stack([np.concatenate([each[name] for each, _ in albums]) for name in names])
    labels = np.concatenate([matched for _, matched in albums])
    if labels.all() or not labels.any():
        raise SamelightError("Training needs both pairs that match and pairs that do not.")
    shares = np.concatenate([np.full(len(matched), 1 / len(matched)) for _, matched in albums])
    is_metadata = np.isin(names, FROM_METADATA)
    # Metadata is not standardised, so that zero still stands for its absence.
    centre = np.where(is_metadata, 0, rows.mean(axis=0))
    spread = np.where(is_metadata, 1, rows.std(axis=0) + 1e-9)
    scaled = (rows - centre) / spread
    svm = LinearSVC(
        C=_PENALTY / len(albums), dual=False, class_weight={False: 1, True: _COST_OF_A_MISS}
    )
    # Each kernel measures likeness. A negative weight would be an accident of the training albums.
    is_used = np.ones(len(names), bool)
    while True:
        both = np.concatenate([scaled, scaled * ~is_metadata]) * is_used
        slopes = svm.fit(both, np.tile(labels, 2), np.tile(shares, 2)).coef_[0] * is_used / spread
        if slopes.min() >= 0:
            break
        is_used[slopes.argmin()] = False
    weights = {name: round(abs(float(slope)), 5) for name, slope in zip(names, slopes, strict=True)}
    if "faces" in names and not rows[:, names.index("faces")].any():
        weights["faces"] = FACES_PRIOR
    return Matchability(kind, weights, round(float(svm.intercept_[0] - slopes @ centre), 5))

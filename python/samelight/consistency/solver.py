"""Runs the steps of a solve, each only when what it depends on has changed."""

from collections.abc import Callable, Mapping, Set
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import numpy as np

from samelight._graphs import Pair
from samelight._types import Flags, Floats
from samelight.consistency import steps
from samelight.consistency.editing import edit_stages, share_edits
from samelight.consistency.energy import Minimum
from samelight.consistency.evidence import AlbumPhotos, Evidence
from samelight.consistency.network import Network
from samelight.consistency.presets import SolveOptions
from samelight.consistency.prior import Sliders
from samelight.consistency.solution import AlbumStage, Solution
from samelight.consistency.targets import Targets
from samelight.consistency.toning import find_toned
from samelight.edits.look import Look
from samelight.linking.links import Links
from samelight.workers import Workers

Value = TypeVar("Value")


class AlbumSolver:
    """A solution depends on the arguments of `solve` alone, never on earlier calls."""

    def __init__(
        self, links: Links, photos: AlbumPhotos, options: SolveOptions, workers: Workers
    ) -> None:
        self._is_toned = np.zeros(len(photos), bool)
        if options.toning:
            self._is_toned = find_toned(links, photos, options.toning)
            photos = replace(photos, is_gray=photos.is_gray | self._is_toned)
        self._evidence = Evidence(links, photos, options.uniform_share, workers)
        self._options = options
        self._last: dict[str, tuple[object, Any]] = {}  # each step's result, with what it is for

    def __getstate__(self) -> dict[str, object]:
        """The core's factors are made again."""
        return vars(self) | {"_last": {}}

    def solve(
        self,
        *,
        left_out: Set[int] = frozenset(),
        cuts: Set[Pair] = frozenset(),
        pinned: Set[int] = frozenset(),
        looks: Mapping[int, Look] | None = None,
        strength: float = 1.0,
        reach: float = 0.5,
        keep_look: float = 0.0,
        keep_range: float = 0.0,
    ) -> Solution:
        """`looks` are the user's edits, by photo. They come after the automatic correction."""
        evidence, options = self._evidence, self._options
        looks = dict(sorted((looks or {}).items()))
        is_pinned, is_edited = self._flags(pinned), self._flags(looks.keys())
        sliders = Sliders(keep_look, keep_range)

        def weighed() -> Network:
            chosen = evidence.links.indices_without(left_out, cuts)
            return steps.weigh(evidence, *steps.vet(evidence, chosen, options), options)

        def automatic() -> tuple[Network, Minimum, Targets]:
            network = self._kept("network", (frozenset(left_out), frozenset(cuts)), weighed)
            network, minimum = steps.minimise(network, sliders, options)
            minimum = steps.finish(network, minimum, options)
            return network, minimum, steps.choose_look(evidence, network, minimum, options)

        def corrected() -> tuple[list[AlbumStage], Floats]:
            stages, leads = steps.correct(evidence, network, minimum, targets, is_pinned, options)
            stages = [steps.restrain_field(each, sliders) for each in stages]
            if options.min_change:
                stages = steps.drop_negligible(stages, evidence.photos, options.min_change)
            return stages, leads

        problem = frozenset(left_out), frozenset(cuts), keep_look, keep_range
        network, minimum, targets = self._kept("automatic", problem, automatic)
        key = problem, frozenset(pinned)
        full, leads = self._kept("corrected", key, corrected)
        retouched = frozenset(photo for photo, look in looks.items() if look.is_retouch)

        def weakened() -> list[AlbumStage]:
            """A retouched copy was made from the original, even if no other photo follows it."""
            return [each.weakened(strength * ~self._flags(retouched)) for each in full]

        stages = self._kept("weakened", (key, strength, retouched), weakened)
        shares = np.zeros((len(is_pinned), 0))
        if looks:
            scopes = [(photo, look.scope) for photo, look in looks.items()]
            share = partial(share_edits, network, looks, is_pinned, reach, options)
            shares = self._kept("shares", (key, scopes, retouched, reach), share)
            stages = [*stages, *edit_stages(looks, shares, network.photos.is_gray, self._is_toned)]
        return Solution(
            tuple(stages),
            is_pinned | is_edited,
            leads,
            network.used,
            network.other_light,
            network.groups,
            automatic=len(full),
            edit_shares=dict(zip(looks, shares.T, strict=True)),
        )

    def _kept(self, step: str, key: object, compute: Callable[[], Value]) -> Value:
        last = self._last.get(step)
        if last is None or last[0] != key:
            last = self._last[step] = key, compute()
        value: Value = last[1]
        return value

    def _flags(self, indices: Set[int]) -> Flags:
        flags = np.zeros(len(self._evidence.photos), bool)
        flags[list(indices)] = True
        return flags

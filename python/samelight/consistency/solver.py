"""Runs the steps of a solve, each only when what it depends on has changed."""

from collections.abc import Callable, Mapping, Set
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from samelight._graphs import Pair, as_pairs, is_among
from samelight._types import Flags, Floats, Indices
from samelight.consistency import holding, steps
from samelight.consistency.album_photos import AlbumPhotos
from samelight.consistency.editing import Spreading, edit_stages
from samelight.consistency.energy import Minimum
from samelight.consistency.evidence import Evidence
from samelight.consistency.joining import joining_curves, links_by_hand
from samelight.consistency.network import Network
from samelight.consistency.presets import SolveOptions
from samelight.consistency.prior import Sliders
from samelight.consistency.propagation import Routes
from samelight.consistency.solution import AlbumStage, Solution
from samelight.consistency.targets import Targets
from samelight.consistency.toning import find_toned
from samelight.edits.base import Base
from samelight.edits.look import Look, Scope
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
        joins: Set[Pair] = frozenset(),
        pinned: Set[int] = frozenset(),
        looks: Mapping[int, Look] | None = None,
        bases: Mapping[int, Base] | None = None,
        strengths: Mapping[int, float] | None = None,
        strength: float = 1.0,
        reach: float = 0.5,
        keep_look: float = 0.0,
        keep_range: float = 0.0,
    ) -> Solution:
        """`looks` are the user's edits, by photo. They come after the automatic correction.

        The other arguments are as in `Choices`.
        """
        evidence, options, photos = self._evidence, self._options, self._evidence.photos
        looks, bases = dict(sorted((looks or {}).items())), dict(bases or {})
        is_pinned, sliders = self._flags(pinned), Sliders(keep_look, keep_range)
        joins = frozenset(join for join in joins if left_out.isdisjoint(join))
        vouched, unshared, by_hand = self._kept("joins", joins, lambda: self._sorted(joins))
        linked = frozenset(left_out), frozenset(cuts), tuple(vouched)

        def weighed() -> Network:
            chosen = np.union1d(evidence.links.indices_without(left_out, cuts), vouched)
            return steps.weigh(evidence, *steps.vet(evidence, chosen, options, vouched), options)

        def automatic() -> tuple[Network, Minimum, Targets]:
            network = self._kept("network", linked, weighed)
            network, minimum = steps.minimise(network, sliders, options, evidence.workers)
            minimum = steps.finish(network, minimum, options)
            return network, minimum, steps.choose_look(evidence, network, minimum, options)

        def corrected() -> tuple[list[AlbumStage], Floats]:
            stages, leads = steps.correct(evidence, network, minimum, targets, is_pinned, options)
            stages = [steps.restrain_field(each, sliders) for each in stages]
            if options.min_change:
                stages = steps.drop_negligible(stages, photos, options.min_change)
            return stages, leads

        def joined() -> tuple[list[AlbumStage], Routes]:
            routes = Routes.of(network, by_hand.pairs, options.propagation)
            if not len(unshared):
                return full, routes
            return [
                *full,
                joining_curves(full, network, unshared, is_pinned, options.joins),
            ], routes

        key: object = linked, keep_look, keep_range
        network, minimum, targets = self._kept("automatic", key, automatic)
        key = key, frozenset(pinned)
        full, leads = self._kept("corrected", key, corrected)
        key = key, joins
        free, routes = self._kept("joined", key, joined)
        spreading = self._kept(
            "spreading",
            (key, reach),
            lambda: Spreading(routes, is_pinned, self._flags(left_out), reach, options),
        )
        leading = frozenset(photo for photo in bases if looks[photo].scope != Scope.PHOTO)
        beneath = self._kept(
            "held", (key, bases, leading), lambda: self._held(free, bases, leading, spreading)
        )
        # A retouched copy was made from the original, even if no other photo follows it.
        own = dict(strengths or {}) | {photo: 0.0 for photo in looks if looks[photo].is_retouch}

        def weakened() -> list[AlbumStage]:
            shares = np.full(len(photos), float(strength))
            shares[list(own)] = list(own.values())
            return [each.weakened(shares) for each in beneath]

        stages = self._kept("weakened", (beneath, strength, own), weakened)
        shares = np.zeros((len(photos), 0))
        if looks:
            roles = [
                (photo, each.scope, each.order, each.is_retouch) for photo, each in looks.items()
            ]
            shares = self._kept("shares", (spreading, roles), lambda: spreading.shares(looks))
            stages = [*stages, *edit_stages(looks, shares, photos.is_gray, self._is_toned)]
        return Solution(
            tuple(stages),
            is_pinned | self._flags(looks.keys()),
            leads,
            network.used,
            network.other_light,
            routes.groups,
            automatic=len(beneath),
            edit_shares=dict(zip(looks, shares.T, strict=True)),
            beneath=tuple(beneath),
            by_hand=by_hand,
            is_toned=self._is_toned,
        )

    def _sorted(self, joins: Set[Pair]) -> tuple[Indices, Indices, Links]:
        """The links of shared texture that joins vouch for, the other joins, and all as links."""
        links, pairs = self._evidence.links, as_pairs(sorted(joins))
        if not joins:
            return pairs[:, 0], pairs, links[pairs[:, 0]]
        ordered = np.sort(pairs, axis=1)
        vouched = np.flatnonzero(is_among(links.pairs, ordered) & ~links.is_inferred)
        unshared = pairs[~is_among(ordered, links.pairs[vouched])]
        return vouched, unshared, links_by_hand(links[vouched], unshared, self._evidence.photos)

    def _held(
        self,
        stages: list[AlbumStage],
        bases: Mapping[int, Base],
        leading: Set[int],
        spreading: Spreading,
    ) -> list[AlbumStage]:
        """The same stages, until something that was done elsewhere would move an edited photo."""
        corrections = {photo: bases[photo].correction for photo in sorted(bases)}
        displaced = holding.displaced(stages, corrections)
        if to_meet := {photo: corrections[photo] for photo in displaced if photo in leading}:
            shares = spreading.as_references(self._flags(leading))
            shares = shares[:, np.isin(sorted(leading), displaced)]
            is_gray = self._evidence.photos.is_gray
            stages = [*stages, *holding.meeting_stages(stages, to_meet, shares, is_gray)]
        return holding.held(stages, corrections) if displaced else stages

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

"""The pipeline that files and arrays both go through."""

from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from samelight._types import Floats, PathLike
from samelight.consistency.backends import backend_named
from samelight.consistency.model import model_for
from samelight.consistency.solution import Solution
from samelight.consistency.solver import Problem, Solver, make_solver
from samelight.errors import SamelightError
from samelight.graph.build import MatchGraph, Pairing, build_graph
from samelight.graph.links import Pair, unique_pairs
from samelight.graph.matchability import Matchability
from samelight.graph.point_matches import check_points
from samelight.graph.scenes import PAUSE_MINUTES, bracket_offsets, check_grouping
from samelight.graph.strategy import LinkStrategy
from samelight.photos.collection import MAX_MEGAPIXELS, Masks, PhotoKey, Photos, collect
from samelight.result import Result
from samelight.workers import Progress, Workers

PointMatches = Mapping[tuple[PhotoKey, PhotoKey], tuple[ArrayLike, ArrayLike]]


class Album:
    """Photos that should look as if one camera took them in one light.

    They are matched on the first `solve`. Later solves take milliseconds.

    Parameters
    ----------
    photos : path, paths or arrays
        Folders, which are searched recursively, and files; or sRGB arrays, named "0", "1", ...
    masks : folder or arrays, optional
        Zero marks pixels that take no part in matching. For files, a folder with `NAME.png` for
        the photo NAME. For arrays, an (H, W) array or None for each.
    exclude : glob patterns
        Names of files and folders to leave out.
    group_by : {"folder", "time"}, optional
        Compare only photos in the same folder, or those taken without a pause between them.
    pause_minutes : float
        The pause that starts a new group.
    all_pairs : bool
        Try every pair, even in an album large enough for the likely ones to be predicted.
    sequence : bool
        The photos are frames, in order. Flicker is removed, and slow changes are kept.
    pairs : pairs of names or indices, optional
        Try just these.
    matches : mapping, optional
        From two names or indices to two (N, 2) arrays of matching (x, y) in the upright photos.
        These are used in place of matching.
    matchability : path, optional
        A classifier from `samelight matchability train`.
    preset : {"default", "paper"}
        "paper" is the literal model of HaCohen et al. 2013.
    solver : {"goldfarb-idnani", "osqp"}
        Both give the same curves.
    max_megapixels : float
        Larger files are skipped without being decoded.
    cache : bool
        Whether to use the cache on disk. Arrays never do.
    executor : concurrent.futures.Executor, optional
        Where photos are read, matched and written. Its workers must see the same files.
    jobs : int, optional
        Threads to use; by default, one for each core. The result does not depend on it.
    progress : callable, optional
        Called with a stage's name, the items done and the items in all.

    Raises
    ------
    SamelightError
        If there are no photos, or an option is invalid.
    ValueError, TypeError
        If an array has a wrong shape or dtype, or is not finite.
    """

    def __init__(
        self,
        photos: Photos,
        *,
        masks: Masks | None = None,
        exclude: Sequence[str] = (),
        group_by: str | None = None,
        pause_minutes: float = PAUSE_MINUTES,
        all_pairs: bool = False,
        sequence: bool = False,
        pairs: Iterable[tuple[PhotoKey, PhotoKey]] | None = None,
        matches: PointMatches | None = None,
        matchability: PathLike | None = None,
        preset: str = "default",
        solver: str = "goldfarb-idnani",
        max_megapixels: float = MAX_MEGAPIXELS,
        cache: bool = True,
        executor: Executor | None = None,
        jobs: int | None = None,
        progress: Progress | None = None,
    ) -> None:
        self._model, self._backend = model_for(preset), backend_named(solver)
        check_grouping(group_by, pause_minutes)
        if sequence and self._model.is_literal:
            raise SamelightError("The paper's model has no sequence mode.")
        self._workers = Workers(jobs, progress, executor)
        self._collection = collect(
            photos, masks=masks, exclude=exclude, max_megapixels=max_megapixels
        )
        given = None if pairs is None else [self._indices_of(*pair) for pair in pairs]
        self._pairing = Pairing(
            matchability=Matchability.load(matchability)
            if matchability
            else Matchability.shipped(preset),
            strategy=LinkStrategy(thrifty=not self._model.is_literal),
            all_pairs=all_pairs,
            sequence=sequence,
            pairs=None if given is None else unique_pairs(np.array(given, np.int64).reshape(-1, 2)),
            matches=None if matches is None else self._indexed(matches),
            group_by=group_by,
            pause_minutes=pause_minutes,
            use_cache=cache,
        )
        self._pinned = np.zeros(len(self._collection.photos), bool)

    @property
    def names(self) -> list[str]:
        return list(self._collection.names)

    def pin(self, photo: PhotoKey) -> None:
        """Keeps a photo, given by name, path or index, as it is. Those linked to it follow."""
        self._pinned[self._collection.index_of(photo)] = True

    def release(self, photo: PhotoKey) -> None:
        """Undoes `pin`."""
        self._pinned[self._collection.index_of(photo)] = False

    def check_output(self, folder: PathLike) -> None:
        """Raises now, before any matching, if the result could not be saved there safely."""
        from samelight.saving import check_output

        check_output(self._collection, folder, self.names)

    def solve(self, *, strength: float = 1.0) -> Result:
        """Each photo's correction, taken `strength` of the way, from 0 to 1.

        Raises
        ------
        SamelightError
            If no photo can be read, or a reference cannot.
        """
        if not 0 <= strength <= 1:
            raise SamelightError(f"strength must be from 0 to 1, not {strength}.")
        for index in np.flatnonzero(self._pinned):
            if error := self._graph.errors.get(int(index)):
                raise SamelightError(f"{self.names[index]} cannot be the reference: {error}.")
        solver, pinned = self._solver, self._pinned.copy()
        solution = Solution(
            solver.solve(pinned), pinned, strength, solver.links, solver.other_light, solver.groups
        )
        return Result(self._collection, self._graph, solution, self._workers)

    @cached_property
    def _graph(self) -> MatchGraph:
        graph = build_graph(self._collection, self._pairing, self._workers)
        if len(graph.errors) == len(graph.nodes):
            raise SamelightError(f"No photo can be used. {self.names[0]}: {graph.errors[0]}.")
        return graph

    @cached_property
    def _solver(self) -> Solver:
        nodes = self._graph.nodes
        problem = Problem(
            links=self._graph.links,
            palettes=np.array([node.palette for node in nodes]),
            is_gray=np.array([node.facts.is_gray for node in nodes]),
            # A timelapse's exposure ramp would pass for a bracket.
            brackets=np.zeros(len(nodes))
            if self._pairing.sequence
            else bracket_offsets([node.facts.capture for node in nodes]),
            model=self._model,
            backend=self._backend,
            workers=self._workers,
            is_sequence=self._pairing.sequence,
        )
        return make_solver(problem)

    def _indices_of(self, a: PhotoKey, b: PhotoKey) -> Pair:
        return self._collection.index_of(a), self._collection.index_of(b)

    def _indexed(self, matches: PointMatches) -> dict[Pair, Floats]:
        indexed = {}
        for pair, points in matches.items():
            a, b = self._indices_of(*pair)
            if a != b:
                indexed[min(a, b), max(a, b)] = check_points(*points)[:: 1 if a < b else -1]
        return indexed

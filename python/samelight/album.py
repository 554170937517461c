"""The pipeline that files and arrays both go through."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from samelight._types import PathLike
from samelight.consistency.backends import backend_named
from samelight.consistency.model import model_for
from samelight.consistency.solution import Solution
from samelight.consistency.solver import Problem, Solver, make_solver
from samelight.errors import PhotoError, SamelightError
from samelight.graph.build import MatchGraph, Node, build_graph
from samelight.graph.scenes import PAUSE_MINUTES, bracket_offsets, check_grouping
from samelight.photos.capture import Capture
from samelight.photos.collection import MAX_MEGAPIXELS, Masks, PhotoKey, Photos, collect
from samelight.photos.thumbnail import PALETTE_SIZE
from samelight.result import Result
from samelight.workers import Progress, Workers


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
    preset : {"default", "paper"}
        "paper" is the literal model of HaCohen et al. 2013.
    solver : {"goldfarb-idnani", "osqp"}
        Both give the same curves.
    max_megapixels : float
        Larger files are skipped without being decoded.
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
        preset: str = "default",
        solver: str = "goldfarb-idnani",
        max_megapixels: float = MAX_MEGAPIXELS,
        jobs: int | None = None,
        progress: Progress | None = None,
    ) -> None:
        self._model, self._backend = model_for(preset), backend_named(solver)
        check_grouping(group_by, pause_minutes)
        self._grouping = group_by, pause_minutes
        self._workers = Workers(jobs, progress)
        self._collection = collect(
            photos, masks=masks, exclude=exclude, max_megapixels=max_megapixels
        )
        self._pinned = np.zeros(len(self._collection.photos), bool)

    @property
    def names(self) -> list[str]:
        return [photo.name for photo in self._collection.photos]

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
            if isinstance(error := self._graph.nodes[index], PhotoError):
                raise SamelightError(f"{self.names[index]} cannot be the reference: {error}.")
        solver, pinned = self._solver, self._pinned.copy()
        solution = Solution(
            solver.solve(pinned), pinned, strength, solver.links, solver.other_light, solver.groups
        )
        return Result(self._collection, self._graph, solution, self._workers)

    @cached_property
    def _graph(self) -> MatchGraph:
        graph = build_graph(self._collection.photos, self._workers, *self._grouping)
        if not any(isinstance(node, Node) for node in graph.nodes):
            raise SamelightError(f"No photo can be used. {self.names[0]}: {graph.nodes[0]}.")
        return graph

    @cached_property
    def _solver(self) -> Solver:
        blank = Node(np.zeros((PALETTE_SIZE, 3), np.uint8), False, None, None, Capture())
        nodes = [node if isinstance(node, Node) else blank for node in self._graph.nodes]
        palettes = np.array([node.palette for node in nodes])
        is_gray = np.array([node.is_gray for node in nodes])
        brackets = bracket_offsets([node.capture for node in nodes])
        return make_solver(
            Problem(
                self._graph.links,
                palettes,
                is_gray,
                brackets,
                self._model,
                self._backend,
                self._workers,
            )
        )

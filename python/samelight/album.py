"""The pipeline that files and arrays both go through."""

from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from samelight._types import Floats, Image, PathLike
from samelight.consistency.backends import backend_named
from samelight.consistency.model import model_for
from samelight.consistency.propagation import Propagator
from samelight.consistency.solver import Problem, make_solver
from samelight.edits.choices import Choices
from samelight.edits.edit import Edit, Look
from samelight.edits.retouch import learn_look
from samelight.errors import PhotoError, SamelightError
from samelight.graph.build import MatchGraph, Pairing, build_graph
from samelight.graph.links import Pair, unique_pairs
from samelight.graph.matchability import Matchability
from samelight.graph.point_matches import check_points
from samelight.graph.scenes import PAUSE_MINUTES, bracket_offsets, check_grouping
from samelight.graph.strategy import LinkStrategy
from samelight.photos.arrays import ArrayPhoto
from samelight.photos.collection import MAX_MEGAPIXELS, Masks, PhotoKey, Photos, collect
from samelight.photos.identity import Identity
from samelight.results.result import LEFT_OUT, Subject
from samelight.results.solved import SolvedResult
from samelight.workers import Progress, Workers

if TYPE_CHECKING:
    from samelight.photos.files import FilePhoto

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
        self.choices = Choices()
        self._retouched: dict[int, tuple[FilePhoto | ArrayPhoto, Look]] = {}
        self._propagator = lru_cache(maxsize=1)(self._make_propagator)

    @property
    def names(self) -> list[str]:
        return list(self._collection.names)

    @property
    def photos(self) -> "Sequence[FilePhoto | ArrayPhoto]":
        return self._collection.photos

    def pin(self, photo: PhotoKey) -> None:
        """Keeps a photo, given by name, path or index, as it is. Those linked to it follow."""
        self.release(photo)
        self.choices.pinned.add(self._collection.index_of(photo))

    def edit(self, photo: PhotoKey, **adjustments: Any) -> None:
        """Edits a photo, and those linked to it follow. This replaces its last edit.

        The edit sits on top of the automatic result or, if the photo is pinned, of the original.

        Parameters
        ----------
        exposure : float
            Stops, from -5 to 5.
        temperature, tint, contrast, saturation : float
            From -1 to 1. Positive is warmer, more magenta, harder and more vivid.
        curves : points, or a mapping from "rgb", "red", "green" and "blue" to points
            Points are (x, y) from 0 to 1, and rise from left to right.
        """
        index, edit = self._collection.index_of(photo), Edit.checked(**adjustments)
        self._retouched.pop(index, None)
        self.choices.set_edit(index, edit)

    def edit_from(self, photo: PhotoKey, retouched: PathLike | Image) -> None:
        """Learns an edit from a copy that was retouched, and perhaps cropped or resized, elsewhere.

        That copy becomes the photo's output, and those linked to it follow.
        """
        index, collection = self._collection.index_of(photo), self._collection
        given = collect([retouched])  # type: ignore[arg-type]
        copy, name = replace(given.photos[0], name=collection.names[index]), collection.names[index]
        if given.folders or given.has_files != collection.has_files:
            raise SamelightError(
                f"The retouched {name} must be one {'file' if collection.has_files else 'array'}."
            )
        try:
            look = learn_look(
                collection.photos[index].thumbnail().prepare(), copy.thumbnail().prepare()
            )
        except PhotoError as error:
            raise SamelightError(
                f"{name} or its retouched copy cannot be read: {error}."
            ) from error
        if look is None:
            raise SamelightError(f"The retouched copy of {name} does not show that photo.")
        self.pin(index)
        self._retouched[index] = copy, look
        collection.originals.extend(given.originals)
        # A copy that was saved among the photos is no photo of its own.
        self.choices.left_out |= collection.indices_at(copy.path) - {index}

    def release(self, photo: PhotoKey) -> None:
        """Undoes a photo's `pin`, `edit`, `edit_from` and `leave_out`."""
        index = self._collection.index_of(photo)
        self.choices.pinned.discard(index)
        self.choices.left_out.discard(index)
        self.choices.edits.pop(index, None)
        self._retouched.pop(index, None)

    def leave_out(self, photo: PhotoKey) -> None:
        """The photo neither pulls on the others nor is saved."""
        self.choices.left_out.add(self._collection.index_of(photo))

    def cut(self, a: PhotoKey, b: PhotoKey) -> None:
        """Ignores the link between two photos."""
        first, second = sorted(self._indices_of(a, b))
        self.choices.cuts.add((first, second))

    def load_edits(self, path: PathLike) -> None:
        """Replaces all pins, edits, cuts and settings with those that the editor stored."""
        from samelight.edits.file import StoredEdits

        stored = StoredEdits.read(path)
        self._collection.originals.append(Path(path))
        self.choices = stored.choices_for(self.identities)

    def check_output(self, folder: PathLike) -> None:
        """Raises now, before any matching, if the result could not be saved there safely."""
        from samelight.results.saving import check_output

        check_output(self._collection, folder, self.names)

    def solve(self, **settings: float) -> SolvedResult:
        """Each photo's correction.

        Parameters
        ----------
        strength : float, default 1
            How far the photos are made consistent. This and the others are from 0 to 1.
        reach : float, default 0.5
            How far an edit carries: 0 is the paper's quick fade, and 1 the whole group. At 0.5 it
            passes strong links and fades across weak ones.
        keep_look, keep_range : float, default 0
            The paper's sliders: keep each photo nearer its original, and its black and white.

        Raises
        ------
        SamelightError
            If no photo can be read, or a reference cannot.
        """
        choices = self.choices
        chosen, graph = replace(choices.settings, **settings), self.graph
        looks = {index: edit.look() for index, edit in choices.edits.items()}
        looks |= {index: look for index, (_, look) in self._retouched.items()}
        for index in choices.pinned.union(looks).intersection(graph.errors):
            raise SamelightError(
                f"{self.names[index]} cannot be the reference: {graph.errors[index]}."
            )
        propagator = self._propagator(
            frozenset(choices.left_out),
            frozenset(choices.cuts),
            chosen.keep_look,
            chosen.keep_range,
        )
        solution = propagator.solve(frozenset(choices.pinned), looks, chosen.strength, chosen.reach)
        copies = {index: copy for index, (copy, _) in self._retouched.items()}
        subject = Subject(self._collection, graph.nodes, self._workers, copies)
        return SolvedResult(
            subject, graph, solution, graph.errors | dict.fromkeys(choices.left_out, LEFT_OUT)
        )

    @cached_property
    def graph(self) -> MatchGraph:
        graph = build_graph(self._collection, self._pairing, self._workers)
        if len(graph.errors) == len(graph.nodes):
            raise SamelightError(f"No photo can be used. {self.names[0]}: {graph.errors[0]}.")
        return graph

    @cached_property
    def identities(self) -> list[Identity]:
        return [
            node.identity(name) for node, name in zip(self.graph.nodes, self.names, strict=True)
        ]

    def _make_propagator(
        self, left_out: frozenset[int], cuts: frozenset[Pair], keep_look: float, keep_range: float
    ) -> Propagator:
        nodes, is_sequence = self.graph.nodes, self._pairing.sequence
        problem = Problem(
            links=self.graph.links.without(left_out, cuts),
            palettes=np.array([node.palette for node in nodes]),
            is_gray=np.array([node.facts.is_gray for node in nodes]),
            # A timelapse's exposure ramp would pass for a bracket.
            brackets=np.zeros(len(nodes))
            if is_sequence
            else bracket_offsets([node.facts.capture for node in nodes]),
            model=self._model.with_sliders(keep_look, keep_range),
            backend=self._backend,
            workers=self._workers,
            is_sequence=is_sequence,
        )
        return Propagator(make_solver(problem))

    def _indices_of(self, a: PhotoKey, b: PhotoKey) -> Pair:
        return self._collection.index_of(a), self._collection.index_of(b)

    def _indexed(self, matches: PointMatches) -> dict[Pair, Floats]:
        indexed = {}
        for pair, points in matches.items():
            a, b = self._indices_of(*pair)
            if a != b:
                indexed[min(a, b), max(a, b)] = check_points(*points)[:: 1 if a < b else -1]
        return indexed

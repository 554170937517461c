"""The steps that files and arrays both go through, as functions on picklable values.

    collection = collect(photos)
    graph = link(describe(collection.photos))
    problem = set_up(graph)
    result = solve(collection, problem, Choices())    # again for each pin, edit or cut
    images = render(result)                           # or save(result, folder)

Each step that takes long also takes `Workers`, and a result keeps those of `solve` for `save` and
`render`. `Album` keeps what the steps return.
"""

from dataclasses import dataclass

import numpy as np
from msgspec.structs import asdict

from samelight.consistency.album_photos import AlbumPhotos
from samelight.consistency.frames import Frames
from samelight.consistency.presets import DEFAULT, SolveOptions
from samelight.consistency.solution import Solution
from samelight.consistency.solver import AlbumSolver
from samelight.edits.choices import Choices
from samelight.errors import SamelightError
from samelight.linking.build import MatchGraph, link
from samelight.linking.reading import describe
from samelight.output.outcomes import PhotoResult, Reason
from samelight.output.result import Result, render
from samelight.output.saving import save
from samelight.output.solved import Solved
from samelight.photos.collect import collect
from samelight.photos.collection import Collection
from samelight.workers import ALL_CORES, Workers

__all__ = ["Problem", "collect", "describe", "link", "render", "save", "set_up", "solve"]


@dataclass(frozen=True, eq=False)
class Problem:
    """A linked album, ready to be solved for any choices."""

    graph: MatchGraph
    solver: AlbumSolver

    def solution(self, choices: Choices) -> Solution:
        return self.solver.solve(
            left_out=choices.apart,
            cuts=choices.cuts,
            joins=frozenset(
                join for join in choices.joins if self.graph.errors.keys().isdisjoint(join)
            ),
            pinned=choices.references,
            looks=choices.looks(),
            bases=choices.bases_in_effect(),
            strengths={**choices.strengths, **dict.fromkeys(choices.kept, 0.0)},
            **asdict(choices.settings),
        )


def set_up(
    graph: MatchGraph, options: SolveOptions = DEFAULT, workers: Workers = ALL_CORES
) -> Problem:
    palettes = np.array([each.palette for each in graph.features])
    is_gray = np.array([each.is_gray for each in graph.features])
    layouts = np.array([each.layout() for each in graph.features])
    photos = AlbumPhotos(palettes, is_gray, graph.brackets, Frames.of(graph.features), layouts)
    return Problem(graph, AlbumSolver(graph.links, photos, options, workers))


def solve(
    collection: Collection, problem: Problem, choices: Choices, workers: Workers = ALL_CORES
) -> Result:
    """Each photo's correction. The result keeps `workers` for its `images` and `save`."""
    graph, names = problem.graph, collection.names
    if len(graph.errors) == len(names):
        raise SamelightError(f"No photo can be used. {names[0]}: {graph.errors[0]}.")
    choices.check_references(graph.errors, names)
    kept = {i: PhotoResult(names[i], "unlinked", reason=Reason.KEPT) for i in choices.kept}
    skipped = graph.errors | dict.fromkeys(choices.left_out, Reason.LEFT_OUT)
    return Result(
        collection,
        graph.features,
        kept | {i: PhotoResult(names[i], "skipped", reason=why) for i, why in skipped.items()},
        Solved(problem.solution(choices), graph.links, graph.brackets),
        choices,
        notes=(
            *graph.notes,
            *choices.notes,
            *(note for each in choices.retouches.values() for note in each.notes),
        ),
        pairs_tried=graph.pairs_tried,
        pairs_matched=graph.pairs_matched,
        workers=workers,
    )

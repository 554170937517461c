"""What a photo's sliders show, and what a new edit of it sits on. Both are read from a solution."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from samelight._types import Floats
from samelight.color.spaces import LUMA
from samelight.color.stages import Curves, HueTable
from samelight.consistency.solution import Solution, correction_of
from samelight.edits.base import Base
from samelight.edits.choices import Choices
from samelight.edits.edit import Edit
from samelight.edits.grey import balanced
from samelight.edits.look import Look, Scope, blend, summed
from samelight.edits.sliders import inherited_sliders

Solve = Callable[[Choices], Solution]


def sliders(choices: Choices, solution: Solution) -> list[Edit]:
    """For each photo, its own edit or what it inherits. No slider shows a retouch."""
    count = len(solution.groups)
    if not solution.edit_shares:
        return [choices.edits.get(photo, Edit()) for photo in range(count)]
    edits = [choices.edits.get(photo, Edit()) for photo in solution.edit_shares]
    shown = inherited_sliders(edits, np.column_stack(list(solution.edit_shares.values())))
    # A toned photo inherits no colour, so its edit must not take that from its neighbours.
    for photo in np.flatnonzero(solution.is_toned).tolist():
        if (edit := shown[photo]) and edit != (tones := _tones_of(edit)):
            shown[photo] = replace(tones, scope=Scope.PHOTO)
    return [choices.edits.get(photo, edit) for photo, edit in enumerate(shown)]


def settled(before: Choices, after: Choices, solve: Solve) -> Choices:
    """`after`, with a base for every edit in effect, and without a new edit that does nothing."""
    rejoined = {photo for photo, _ in before.joins ^ after.joins}
    for photo in sorted(after.needing_bases):
        base, is_rejoined = after.bases.get(photo), photo in rejoined
        if base and is_rejoined and base == before.bases.get(photo):
            # A join is done to the photo itself, so it is meant to move it.
            fresh = correction_of(solve(after.with_edit(photo, None)).beneath, photo)
            after = after.with_base(photo, Base.of(base.order, fresh, base.remainder))
        elif not base and photo in before.needing_bases and not is_rejoined:
            # It was typed, or is of version 1. All those were spread together.
            after = after.with_base(photo, Base.of(0, correction_of(solve(before).beneath, photo)))
    for photo in sorted(after.needing_bases - after.bases.keys()):
        after = after.with_base(photo, new_base(after, photo, solve))
    for photo, edit in after.edits.items():
        if not edit and edit != before.edits.get(photo) and _is_idle(after, photo, solve):
            after = after.with_edit(photo, None)
    return after


def new_base(choices: Choices, photo: int, solve: Solve) -> Base:
    """On which the photo's `sliders` give the look that it has without an edit of its own."""
    others = choices.with_edit(photo, None)
    solution = solve(others)
    order = 1 + max((base.order for base in others.bases.values()), default=0)
    correction = correction_of(solution.beneath, photo)
    return Base.of(order, correction, _remainder(others, photo, solution))


def neutral_at(choices: Choices, photo: int, color: Floats, place: Floats, solve: Solve) -> Edit:
    """The photo's sliders, at the white balance with which that spot of its original is grey."""
    choices = choices if photo in choices.edits else choices.with_edit(photo, None)  # no retouch
    solution = solve(choices)
    edit = sliders(choices, solution)[photo]
    beneath = correction_of(solution.stages[: solution.automatic], photo).at(color, place)
    base = choices.bases.get(photo) if photo in choices.edits else new_base(choices, photo, solve)
    rest = [base.remainder] if base and base.remainder and photo not in choices.pinned else []

    def shown_with(trial: Edit) -> Floats:
        """But for its saturation, at none of which any colour would do."""
        look = summed([trial.look(), *rest], [1] * (1 + len(rest)))
        hued = look.hues.on_colors(beneath[None]) if look.hues else beneath[None]
        return Curves(look.curves).on_colors(hued).ravel()

    return balanced(edit, shown_with)


def _remainder(choices: Choices, photo: int, solution: Solution) -> Look | None:
    if not solution.edit_shares:
        return None
    looks = choices.looks()
    shares = np.array([[each[photo] for each in solution.edit_shares.values()]])
    hues, (curves,), (saturation,) = blend([looks[each] for each in solution.edit_shares], shares)
    inherited = Look(
        hues=None if hues is None else HueTable(hues[0]), curves=curves, saturation=saturation
    )
    if solution.is_toned[photo]:
        inherited = Look(curves=np.tile(LUMA @ curves, (3, 1)), saturation=1)
    rest = summed([inherited, sliders(choices, solution)[photo].look()], [1, -1])
    return rest if any(stage.in_effect() for stage in rest.correction().stages) else None


def _is_idle(choices: Choices, photo: int, solve: Solve) -> bool:
    """An edit of zero stays only where it is meant: on a photo that would else look different."""
    if photo not in choices.needing_bases:
        return True
    others, base = choices.with_edit(photo, None), choices.bases[photo]
    is_following = bool(sliders(others, solve(others))[photo])
    return not is_following and new_base(choices, photo, solve).packed == base.packed


def _tones_of(edit: Edit) -> Edit:
    curves = {name: points for name, points in edit.curves.items() if name == "rgb"}
    return Edit(exposure=edit.exposure, contrast=edit.contrast, curves=curves)

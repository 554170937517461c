"""A result as the page shows it, but for its pixels."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from msgspec.structs import asdict

from samelight.color.stages import Stage
from samelight.editor.subjects import PhotoSubject, edit_values
from samelight.edits.edit import Edit
from samelight.output.result import Result


@dataclass(frozen=True)
class PackedStage:
    """A stage of the whole album, as it is sent to the page."""

    kind: str
    shape: tuple[int, ...]
    values: bytes  # float32
    digest: str  # of the values, by which the page says that it has them already

    @classmethod
    def of(cls, stage: Stage) -> "PackedStage":
        values = stage.values.astype("<f4").tobytes()
        return cls(stage.kind, stage.values.shape, values, hashlib.sha256(values).hexdigest()[:24])


def describe(result: Result, sliders: Sequence[Edit]) -> dict[str, Any]:
    assert result.solved
    choices, links, collection = result.choices, result.solved.links, result.collection
    leaders = {name for names in result.leaders for name in names}
    photos = [
        {
            "name": photo.name,
            "shape": info.shape,
            "readable": bool(info.key),
            "reason": photo.reason,
            "group": photo.group,
            "sets_look": photo.name in leaders,
            "edited": index in choices.edits,
            "values": {**PhotoSubject(index).read(choices), **edit_values(sliders[index])},
        }
        for index, (photo, info) in enumerate(zip(result.photos, result.infos, strict=True))
    ]
    return {
        "photos": photos,
        "links": {
            "pairs": links.pairs.tolist(),
            "coverage": links.coverage.round(3).tolist(),
            "kinds": links.kinds.tolist(),
            "used": result.solved.solution.used.tolist(),
        },
        "cuts": sorted(choices.cuts),
        "joins": sorted(choices.joins),
        "settings": asdict(choices.settings),
        "notes": [*collection.problems, *collection.notes, *result.notes],
    }

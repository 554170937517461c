"""From photos to the match graph."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Protocol

from samelight import _core
from samelight._types import Bytes
from samelight.errors import PhotoError
from samelight.graph.links import Links, find_overlap
from samelight.graph.scenes import partition
from samelight.photos.capture import Capture
from samelight.photos.thumbnail import Thumbnail
from samelight.workers import Workers


class Readable(Protocol):
    @property
    def name(self) -> str: ...

    def thumbnail(self) -> Thumbnail: ...


@dataclass(frozen=True, eq=False)
class Node:
    """What is kept of a photo once it has been matched."""

    palette: Bytes
    is_gray: bool
    content_hash: str | None
    new_suffix: str | None
    capture: Capture


@dataclass(frozen=True, eq=False)
class MatchGraph:
    nodes: list[Node | PhotoError]
    links: Links
    pairs_tried: int


def build_graph(
    photos: Sequence[Readable], workers: Workers, group_by: str | None, pause_minutes: float
) -> MatchGraph:
    prepared: dict[int, _core.PreparedPhoto] = {}

    def read(index: int) -> Node | PhotoError:
        try:
            thumbnail = photos[index].thumbnail()
        except PhotoError as error:
            return error
        prepared[index] = thumbnail.prepare()
        return Node(
            thumbnail.palette(),
            thumbnail.is_gray(),
            thumbnail.content_hash,
            thumbnail.new_suffix,
            thumbnail.capture,
        )

    nodes = workers.map("Reading", read, range(len(photos)))
    captures = [node.capture if isinstance(node, Node) else Capture() for node in nodes]
    labels = partition([photo.name for photo in photos], captures, group_by, pause_minutes)
    pairs = [(a, b) for a, b in combinations(sorted(prepared), 2) if labels[a] == labels[b]]
    overlaps = workers.map(
        "Matching", lambda pair: find_overlap(prepared[pair[0]], prepared[pair[1]]), pairs
    )
    return MatchGraph(nodes, Links.of(dict(zip(pairs, overlaps, strict=True))), len(pairs))

"""`samelight-report.html`: one page that opens offline, and may be handed to a client."""

import base64
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, median

import numpy as np

from samelight import _core
from samelight._types import Bytes
from samelight.color.correction import Correction
from samelight.consistency.disagreement import color_differences
from samelight.output.outcomes import Link, PhotoResult
from samelight.output.result_data import ResultData
from samelight.photos import vips
from samelight.photos.thumbnail import to_bytes
from samelight.workers import Workers

REPORT_NAME = "samelight-report.html"

_WEAK_OVERLAP = 0.05
_MUCH_CHANGED, _STILL_APART = 12, 5  # CIEDE2000
_CHANGE_SIDE = 24  # pixels across the grid on which a change is measured
_TONES = np.linspace(0, 1, 21)


@dataclass(frozen=True)
class _Card:
    number: int
    photo: PhotoResult
    before: str | None  # pictures, as data addresses
    after: str
    curves: list[str]  # what becomes of grey, as SVG points for red, green and blue
    change: float
    links: list[tuple[str, Link]]

    @property
    def doubts(self) -> list[str]:
        used = [link for _, link in self.links if link.used]
        checks = {
            "weakly linked": used and sum(link.weight for link in used) < _WEAK_OVERLAP,
            "much changed": self.change > _MUCH_CHANGED,
            "still disagrees": used and median(link.after for link in used) > _STILL_APART,
        }
        return [
            doubt
            for doubt, applies in checks.items()
            if applies and self.photo.outcome == "corrected"
        ]


def encode_report(result: ResultData, photos: Sequence[PhotoResult], workers: Workers) -> bytes:
    import jinja2

    links = defaultdict(list)
    for link in sorted(result.links, key=lambda link: -link.weight):
        links[link.a].append((link.b, link))
        links[link.b].append((link.a, link))
    shown = [index for index, photo in enumerate(photos) if photo.outcome != "skipped"]
    shrink = 1 if len(shown) <= 300 else 2  # keeps the page to a size that browsers open
    cards = workers.local.map(
        "Reporting",
        lambda index: _card(index, photos[index], result, links[photos[index].name], shrink),
        shown,
    )
    groups = defaultdict(list)
    for card in cards:
        groups[card.photo.group].append(card)
    used = [link for link in result.links if link.used]
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("samelight.output", "."), autoescape=True, trim_blocks=True
    )
    page = environment.get_template("report.html").render(
        count=len(cards),
        groups=[groups[number] for number in range(len(result.groups)) if number in groups],
        leaders={name for names in result.leaders for name in names},
        others=groups[None],
        doubtful=sorted(
            (card for card in cards if card.doubts),
            key=lambda card: (-len(card.doubts), -card.change),
        ),
        skipped=len(photos) - len(cards),
        disagreement=used
        and (fmean(link.before for link in used), fmean(link.after for link in used)),
    )
    return page.encode(errors="replace")


def _card(
    number: int, photo: PhotoResult, result: ResultData, links: list[tuple[str, Link]], shrink: int
) -> _Card:
    info, retouched = result.infos[number], result.choices.retouches.get(number)
    # The retoucher may have cropped or painted something out, so the original is not shown.
    thumbnail = retouched.copy.thumbnail().pixels if retouched else info.thumbnail()
    height, width = (max(1, side // shrink) for side in thumbnail.shape[:2])
    before = to_bytes(_core.thumbnail(thumbnail, width, height))[..., :3]
    responses = photo.correction.on_colors(_TONES[:, None].repeat(3, axis=1)).clip(0, 1).T
    curves = [
        " ".join(f"{100 * x:.0f},{100 - 100 * y:.1f}" for x, y in zip(_TONES, each, strict=True))
        for each in responses
    ]
    return _Card(
        number,
        photo,
        None if retouched else _address_of(before),
        _address_of(before if retouched else photo.correction.render(before)),
        curves,
        _mean_change(info.thumbnail() if retouched else thumbnail, photo.correction),
        links,
    )


def _mean_change(thumbnail: Bytes, correction: Correction) -> float:
    """In CIEDE2000, on an even grid of the usable pixels, each corrected at its place."""
    places = (np.indices((_CHANGE_SIDE, _CHANGE_SIDE)).reshape(2, -1).T + 0.5) / _CHANGE_SIDE
    columns, rows = (places * thumbnail.shape[1::-1]).astype(np.intp).T
    colors, usable = thumbnail[None, rows, columns, :3], thumbnail[rows, columns, 3]
    changes = color_differences(colors, correction.at(colors, places))[0]
    return float(changes[usable >= usable.max() / 2].mean())


def _address_of(picture: Bytes) -> str:
    return (
        "data:image/jpeg;base64,"
        + base64.b64encode(vips.save("jpegsave", vips.from_array(picture), Q=78)).decode()
    )

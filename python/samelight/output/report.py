"""`samelight-report.html`: one page that opens offline, and may be handed to a client."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from samelight.color.correction import Correction
from samelight.linking.links import LinkKind
from samelight.output.checks import Check
from samelight.output.outcomes import Link, PhotoResult, Reason
from samelight.output.report_pictures import Pictures
from samelight.output.result_data import ResultData

REPORT_NAME = "samelight-report.html"

_TONES = np.linspace(0, 1, 11)
_MATCHES_SHOWN = 5


@dataclass(frozen=True)
class _Card:
    number: int
    photo: PhotoResult
    pictures: Pictures
    is_changed: bool
    checks: tuple[Check, ...]
    curves: list[str]  # what becomes of grey, as SVG points for red, green and blue
    matches: list[tuple[str, str]]  # the other photo, and what they have in common


def encode_report(
    result: ResultData, photos: Sequence[PhotoResult], pictures: Mapping[int, Pictures]
) -> bytes:
    """`photos` are as they were saved, where more may have been skipped than in `result`."""
    import jinja2

    shown = [index for index, photo in enumerate(photos) if photo.outcome != "skipped"]
    cards = [_card(result, index, pictures[index]) for index in shown]
    groups = defaultdict(list)
    for card in cards:
        groups[card.photo.group].append(card)
    flagged = {check: [card for card in cards if check in card.checks] for check in Check}
    skipped = [photo for photo in photos if photo.outcome == "skipped"]
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("samelight.output", "."),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template("report.html").render(
        cards=cards,
        numbers={card.photo.name: card.number for card in cards},
        groups=[groups[number] for number in (*range(len(result.groups)), None) if groups[number]],
        leaders={name for names in result.leaders for name in names},
        flagged={check: some for check, some in flagged.items() if some},
        to_check=sorted((card for card in cards if card.checks), key=_gravity),
        skipped=[photo for photo in skipped if photo.reason != Reason.LEFT_OUT],
        left_out=sum(photo.reason == Reason.LEFT_OUT for photo in skipped),
    )
    return page.encode(errors="replace")


def _gravity(card: _Card) -> int:
    return list(Check).index(card.checks[0])


def _card(result: ResultData, index: int, pictures: Pictures) -> _Card:
    photo = result.photos[index]
    links = result.links_by_photo[photo.name][:_MATCHES_SHOWN]
    return _Card(
        index,
        photo,
        pictures,
        result.is_changed(index),
        result.checks[index],
        _curves_of(photo.correction),
        [(link.b if link.a == photo.name else link.a, _in_words(link)) for link in links],
    )


def _curves_of(correction: Correction) -> list[str]:
    responses = correction.on_colors(_TONES[:, None].repeat(3, axis=1)).clip(0, 1).T
    return [
        " ".join(f"{100 * x:.0f},{100 - 100 * y:.1f}" for x, y in zip(_TONES, each, strict=True))
        for each in responses
    ]


def _in_words(link: Link) -> str:
    if not link.used:
        return "in other light"
    if link.kind == LinkKind.GIVEN and not link.weight:
        return "same light, as given"
    shared = f"{link.weight:.0%} shared"
    inferred = {LinkKind.BACKDROP: "same backdrop", LinkKind.PALETTE: "similar colours"}
    return inferred.get(link.kind, shared)

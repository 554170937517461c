"""Figure 2 of Moerland and Jurie, on lights and reflectances that the model has not seen."""

from collections import defaultdict
from functools import cache, partial
from itertools import permutations
from pathlib import Path

import cv2
import numpy as np
import PIL.Image
import PIL.ImageFilter
import PyOpenColorIO as ocio

from benchmarks.data import PHOTOS, files_of, files_to_time, load
from benchmarks.measure import fastest, race, table
from samelight.color.correction import Correction
from samelight.color.spaces import from_linear, to_linear
from samelight.color.stages import Curves
from samelight.constancy.disc import have_reliable_hue, to_disc
from samelight.constancy.estimation import (
    BASELINES,
    along_flow,
    baseline,
    eigenflow,
    flow_coefficients,
    m_estimate,
)
from samelight.constancy.model import FlowModel
from samelight.constancy.pictures import Picture, shared_colors
from samelight.constancy.sift import match_regions
from samelight.kernels import fit_curve
from samelight.photos.thumbnail import to_bytes

PLOT = Path(__file__).resolve().parents[1] / "docs/images/constancy.png"
MODELS = [*BASELINES, "eigenflow", "curves", "3×3 matrix"]
CASES = [
    "whole image",
    "30 regions",
    "whole image, block",
    "30 regions, block",
    "small object",
    "dense matcher",
]


def fitted(name, before, after):
    """A function from colours to corrected colours."""
    if name == "eigenflow":
        return eigenflow(FlowModel.default(), before, after).on_colors
    if name in BASELINES:
        return baseline(name, before, after).on_colors
    usable = have_reliable_hue(before, after)
    before, after = before[usable], after[usable]
    if name == "curves":
        return Correction((Curves(fit_curve(before, after)),)).on_colors
    design = np.einsum("oi,nc->noic", np.eye(3), to_linear(before)).reshape(-1, 3, 9)
    matrix = m_estimate(design, to_linear(after)).reshape(3, 3)
    return lambda colors: from_linear(to_linear(colors) @ matrix.T)


def error(correct, before, after):
    """100 times the RMS distance in the colour disc."""
    usable = have_reliable_hue(before, after)
    gaps = to_disc(correct(before[usable]).clip(0, 1)) - to_disc(after[usable])
    return 100 * np.sqrt(np.mean(np.sum(gaps**2, axis=1)))


def rendered_pairs():
    from training import spectra

    rng, patches = np.random.default_rng(1), spectra.reflectances(True)
    patch_colors = (patches @ spectra.SRGB).clip(1e-3)
    lift = np.linalg.lstsq(patch_colors, patches, rcond=None)[0]
    albums = ("sacre_coeur", "sceaux", "ettlingen", "oxford", "wxbs", "davis")
    for path in (files_of(album)[index] for album in albums for index in (1, -3)):
        picture = load(path, 480)
        colors = to_linear(picture.reshape(-1, 3) / 255) * 0.85 + 1e-4
        # Each pixel is a mix of the reflectances nearest in hue, corrected to its very colour.
        own, theirs = (each / each.sum(axis=1, keepdims=True) for each in (colors, patch_colors))
        shares = (
            1 / ((own**2).sum(1)[:, None] + (theirs**2).sum(1) - 2 * own @ theirs.T + 1e-3) ** 3
        )
        shares *= (colors.sum(axis=1) / (shares @ patch_colors).sum(axis=1))[:, None]
        scene = shares @ patches + (colors - shares @ patch_colors) @ lift
        for _ in range(2):
            camera, light = spectra.CAMERAS[rng.integers(3)], rng.choice(spectra.lights(True))
            views = (
                spectra.photograph(scene, light, camera, rng.uniform(0, 0.8)),
                spectra.photograph(scene, spectra.DAYLIGHT, camera, 1),
            )
            yield [to_bytes(each.reshape(picture.shape)) for each in views]


def sfu_pairs():
    for scene in sorted((PHOTOS / "sfu").iterdir()):
        linear = [cv2.imread(str(path))[..., ::-1] / 255 for path in sorted(scene.iterdir())]
        yield from permutations(
            [to_bytes(from_linear(0.9 * each / np.percentile(each, 99.5))) for each in linear], 2
        )


def mls_pairs():
    paths = sorted((PHOTOS / "mls_16_lights").iterdir())
    tiles = [
        cv2.resize(
            cv2.imread(str(path))[..., ::-1], None, fx=3, fy=3, interpolation=cv2.INTER_CUBIC
        )
        for path in paths
    ]
    # The set has no neutral light, so each LED at its weakest serves as the reference in turn.
    references = [
        tile for tile, path in zip(tiles, paths, strict=True) if path.stem.endswith("025")
    ]
    return [(tile, each) for each in references for tile in tiles if tile is not each]


def opaque(picture):
    return Picture(np.dstack([picture, np.full(picture.shape[:2], 255, np.uint8)]))


def pixels(picture):
    return cv2.GaussianBlur(picture, (0, 0), 1)[::4, ::4].reshape(-1, 3) / 255


def picture_cases(source, target, rng):
    """The colours that each case has to go by, or None if too few regions were found."""
    height, width = source.shape[:2]
    turned = cv2.warpAffine(
        opaque(target).pixels,
        cv2.getRotationMatrix2D((width / 2, height / 2), 12, 0.85),
        (width, height),
    )
    reference, photo = Picture(turned), opaque(source)

    def region_colors(regions, chosen):
        return [
            each.patches[index].reshape(-1, 3) / 255
            for each, index in zip((regions, reference.regions), chosen.T, strict=True)
        ]

    matches = match_regions(photo.regions, reference.regions)
    if not len(matches):
        return None
    places = photo.regions.points[matches[:, 0]]
    near = np.argsort(np.linalg.norm(places - rng.choice(places), axis=1))[:4]
    cases = [
        ("whole image", pixels(source), pixels(target)),
        ("30 regions", *region_colors(photo.regions, matches[:30])),
        ("small object", *region_colors(photo.regions, matches[near])),
        ("dense matcher", *shared_colors(photo, [reference], "auto")),
    ]
    for _ in range(3):
        blocked, (top, left) = source.copy(), (rng.random(2) * 0.6 * [height, width]).astype(int)
        blocked[top : top + int(0.4 * height), left : left + int(0.4 * width)] = rng.integers(
            256, size=3
        )
        regions = opaque(blocked).regions
        cases.append(("whole image, block", pixels(blocked), pixels(target)))
        cases.append(
            (
                "30 regions, block",
                *region_colors(regions, match_regions(regions, reference.regions)[:30]),
            )
        )
    return cases


def chart_cases(source, target, rng):
    """Flat tiles have no keypoints: 8 stand in for 30 regions, and 3 alike for an object."""
    some = rng.choice(24, 8, replace=False)
    alike = np.argsort(np.linalg.norm(to_disc(target) - to_disc(rng.choice(target)), axis=1))[:3]
    return [
        ("whole image", source, target),
        ("30 regions", source[some], target[some]),
        ("small object", source[alike], target[alike]),
    ]


@cache
def errors():
    """{set: {(model, case): errors}}, and for each set the pairs used and tried."""
    from training.eigenflows import chart

    rng, results, counts = np.random.default_rng(0), {}, {}
    sets = {
        "rendered": rendered_pairs(),
        "sfu": sfu_pairs(),
        "mls_16_lights": mls_pairs(),
        "chart": permutations(chart(True), 2),
    }
    for name, pairs in sets.items():
        results[name], pairs = defaultdict(list), list(pairs)
        for source, target in pairs:
            truth = (source, target) if name == "chart" else (pixels(source), pixels(target))
            for case, *colors in (chart_cases if name == "chart" else picture_cases)(
                source, target, rng
            ) or ():
                for model in MODELS:
                    can_fit = have_reliable_hue(*colors).any()
                    results[name][model, case].append(
                        error(fitted(model, *colors) if can_fit else np.copy, *truth)
                    )
        counts[name] = len(results[name]["eigenflow", "30 regions"]), len(pairs)
    return results, counts


def figure():
    from matplotlib.figure import Figure

    results, counts = errors()
    plot, rows = Figure(figsize=(11, 6), layout="constrained"), []
    for axes, (name, result) in zip(plot.subplots(2, 2).flat, results.items(), strict=True):
        shown = [case for case in CASES[:4] if result[MODELS[0], case]]
        for offset, model in enumerate(MODELS):
            means = [
                f"{np.mean(result[model, case]):.1f}" if result[model, case] else ""
                for case in CASES
            ]
            rows.append(
                [
                    "{} ({} of {} pairs)".format(name, *counts[name]) if offset == 0 else "",
                    model,
                    *means,
                ]
            )
            bars = [
                [statistic(result[model, case]) for case in shown]
                for statistic in (np.mean, np.std)
            ]
            axes.bar(
                np.arange(len(shown)) + (offset - 2.5) / 7,
                bars[0],
                1 / 7,
                yerr=bars[1],
                label=model,
                error_kw={"lw": 0.6},
            )
        axes.set(
            title=name,
            ylabel="RMS error in hue and saturation",
            xticks=range(len(shown)),
            xticklabels=shown,
            ylim=(0, None),
        )
    plot.legend(
        *axes.get_legend_handles_labels(), loc="outside upper center", ncols=6, frameon=False
    )
    plot.savefig(PLOT, dpi=90)
    return table(["Set", "Model", *CASES], rows)


def displaced(source, target, rng):
    """The error of the recovered flow when 80% of the pixels are 2 to 6 px off: robust, and not."""
    model, (height, width) = FlowModel.default(), source.shape[:2]
    y, x = rng.integers(6, [height - 6, width - 6], (6000, 2)).T
    jumps = (
        rng.uniform(2, 6, 6000) * np.exp(2j * np.pi * rng.random(6000)) * (rng.random(6000) < 0.8)
    )
    before, after = source[y, x] / 255, target[y, x] / 255
    moved = target[y + np.rint(jumps.imag).astype(int), x + np.rint(jumps.real).astype(int)] / 255
    usable, still_usable = have_reliable_hue(before, after), have_reliable_hue(before, moved)
    results = []
    for robust in (True, False):
        truth = flow_coefficients(model, before[usable], after[usable], robust=robust)
        found = flow_coefficients(model, before[still_usable], moved[still_usable], robust=robust)
        results.append(
            100
            * np.sqrt(np.mean(np.sum((model.at(before[usable]) @ (found - truth)) ** 2, axis=1)))
        )
    return results


def under_known_flow(source, target):
    """The source, and the source under the flow that comes closest to the target."""
    before, after = pixels(source), pixels(target)
    usable = have_reliable_hue(before, after)
    model = FlowModel.default()
    flow = model.eigenflows @ flow_coefficients(model, before[usable], after[usable])
    return source, along_flow(flow).apply(source)


def robustness():
    rng, relit, rows = np.random.default_rng(0), list(rendered_pairs()), []
    for name, pairs in (
        ("a known flow", [under_known_flow(*pair) for pair in relit]),
        ("a rendered change of light, which no flow fits exactly", relit),
    ):
        robust, plain = np.mean([displaced(*pair, rng) for pair in pairs], axis=0)
        rows.append([name, *(f"{each:.2f}" for each in (robust, plain, robust / plain))])
    return table(["Error in recovering", "M-estimator", "Least squares", "Ratio"], rows)


def speed():
    picture = cv2.resize(load(files_to_time("sceaux")[0], 1640), (1640, 1232))
    colors = pixels(picture)
    correction = eigenflow(FlowModel.default(), colors, colors * [1, 0.9, 0.7])
    nodes = np.float32(correction.stages[0].values)  # by blue, green and red
    size, as_pillow = len(nodes), PIL.Image.fromarray(picture)
    lookup = PIL.ImageFilter.Color3DLUT(size, nodes)
    transform = ocio.Lut3DTransform(gridSize=size, interpolation=ocio.INTERP_TETRAHEDRAL)
    transform.setData(nodes.transpose(2, 1, 0, 3).ravel())
    processor = ocio.Config.CreateRaw().getProcessor(transform)

    def by_opencolorio(image, depth):
        own = processor.getOptimizedCPUProcessor(depth, depth, ocio.OPTIMIZATION_DEFAULT)

        def packed(array):
            height, width, _ = array.shape
            return ocio.PackedImageDesc(array, width, height, 3, depth, *array.strides[::-1])

        def call():
            own.apply(packed(image), packed(out := np.empty_like(image)))
            return out

        return call

    floats, rows = picture / np.float32(255), []
    for name, image, level, peer in (
        ("Pillow's `Color3DLUT`", picture, 1, lambda: as_pillow.filter(lookup)),
        ("OpenColorIO", picture, 1, by_opencolorio(picture, ocio.BIT_DEPTH_UINT8)),
        ("OpenColorIO", floats, 1 / 255, by_opencolorio(floats, ocio.BIT_DEPTH_F32)),
    ):
        ours = partial(correction.apply, image)
        assert abs(np.float32(ours()) - np.asarray(peer())).mean() < level / 2
        best = fastest({"ours": ours, "theirs": peer})
        rows.append(race(f"{name}, {image.dtype}", *best.values()))
    return table([f"A {size}³ table on 2 megapixels", "samelight", "The peer", "Ratio"], rows)

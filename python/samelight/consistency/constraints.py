"""What no photo may lose, as linear constraints on its three curves.

Links speak for what photos share, which is mostly background. So each photo's own swatches
constrain its curves. No change at all meets every constraint, so there is always a solution.
"""

import numpy as np

from samelight._types import Floats
from samelight.color import splines
from samelight.color.spaces import LUMA
from samelight.color.stages import GAIN_OFFSET, Saturation
from samelight.consistency.limits import SKIN_TONES, Limits
from samelight.consistency.network import Network
from samelight.consistency.swatches import CHROMA, ORANGENESS, skyness, whiteness

LEAST_SLOPE = 0.2  # so that a curve can still be inverted
_CASTS = np.array([[1, 0, -1], [-0.5, 1, -0.5]])  # warmth, and tint from magenta to green
_BLUE_PER_WARMTH = 3  # a sky may lose this many times the warmth of a reference's highlights
_BEYOND_WHITE = 1.02  # tones: further above white than noise would put a target
_WHITES = np.array([0.8, 0.95])  # greys that stand for small white things
_NEARLY_WHITE = 0.95  # the lightest tone that still shows detail
_LEAST_CLEAN_TONE = 0.4  # darker colours get more orange just by being lifted
_UNCLIPPED = 0.9  # a channel may always rise to this

# Rows (photos, constraints, 3, parameters), and the least that each may give on a photo's curves.
Constraints = tuple[Floats, Floats]


def constraints_on(targets: Floats, network: Network, limits: Limits) -> Constraints:
    """A swatch's `slack` loosens its constraints: wholly if it is too small to matter."""
    count, swatches = len(network.photos), network.photos.swatches
    colors = Saturation(network.saturations).on_colors(swatches.colors)
    basis = splines.basis(colors.ravel()).reshape(*colors.shape, -1)
    absent = np.where(swatches.shares < limits.options.min_share, np.inf, 0)
    aimed = np.einsum("iscp,cip->isc", basis, targets)
    # No link can show that a tone belongs beyond white: there its samples are mismatches.
    slack = absent + limits.known(colors @ LUMA) * (aimed @ LUMA < _BEYOND_WHITE)
    lightest = swatches.lightest(limits.options.light_share)
    lightest = lightest / (lightest.sum(axis=1, keepdims=True) + 1e-9)
    casts = np.einsum("ibw,ibwc,kc->iwk", lightest, colors.reshape(*lightest.shape, 3), _CASTS)
    shadows = network.photos.shadow_colors
    parts = [
        *_neither_sinks_nor_burns(
            colors, basis, absent if limits.options.keeps_exposure else slack, limits
        ),
        _keeps_whites_light(limits),
        *_keeps_contrast(colors, basis, swatches.shares, slack, limits),
        _keeps_skin_color(colors, basis, targets, slack, limits),
        *_keeps_faces(network, limits),
        _stays_clean(colors, basis, slack, limits),
        _keeps_unshared_color(colors, basis, network.shared_swatches, casts, slack, limits),
        *_takes_no_tint(colors, basis, aimed, network.shared_swatches, slack, limits),
        *_takes_no_cast(basis, lightest, casts, limits),
        _in_each_channel(-splines.basis([0]), -limits.value("max_black") - limits.fade),
        _in_each_channel(np.eye(splines.PARAMETERS)[1:], np.full((count, 1), LEAST_SLOPE)),
        _in_each_channel(-np.eye(splines.PARAMETERS)[1:], -limits.value("max_slope", shadows)),
    ]
    least = np.concatenate([each for _, each in parts], axis=1)
    # Constraint by constraint, so that each part is freed as the whole comes to be used.
    rows, start = np.empty((least.shape[1], count, 3, splines.PARAMETERS)), 0
    while parts:
        part = parts.pop(0)[0].swapaxes(0, 1)
        rows[start : start + len(part)] = part
        start += len(part)
    return rows.swapaxes(0, 1), least


def _neither_sinks_nor_burns(
    colors: Floats, basis: Floats, slack: Floats, limits: Limits
) -> list[Constraints]:
    tones, lumas, strongest = colors @ LUMA, LUMA[:, None] * basis, colors.max(axis=2)
    channel = (colors.argmax(axis=2)[..., None] == np.arange(3))[..., None] * basis
    shoulder = strongest + limits.options.channel_shoulder * (1 - np.minimum(strongest, 1))
    # Only a reference can ask for content to burn out. A leader may itself have been brightened.
    unburnt = np.maximum(_NEARLY_WHITE, (1 + tones) / 2)
    highest = limits.highest(tones) + slack
    may_burn = limits.is_tied_to_reference[:, None] | np.isinf(slack)
    return [
        (lumas, limits.lowest(tones) - slack),
        (-lumas, -np.where(may_burn, highest, np.minimum(highest, unburnt))),
        (-channel, -np.maximum(shoulder, _UNCLIPPED) - limits.options.noise - slack),
    ]


def _keeps_whites_light(limits: Limits) -> Constraints:
    """A white collar or the white of an eye is too small to have a swatch."""
    tones = np.tile(_WHITES, (len(limits.pinned), 1))
    rows = LUMA[:, None] * splines.basis(_WHITES)[:, None]
    least = limits.lowest(tones) - limits.follows[:, None]
    return np.broadcast_to(rows, (len(tones), *rows.shape)), least


def _keeps_contrast(
    colors: Floats, basis: Floats, shares: Floats, slack: Floats, limits: Limits
) -> list[Constraints]:
    """At each swatch, and over the photo: there it is the slope of new tones regressed on old."""
    tones = colors @ LUMA
    slopes = LUMA[:, None] * splines.slope_basis(colors.ravel()).reshape(basis.shape)
    shares = shares / (shares.sum(axis=1, keepdims=True) + 1e-9)
    centred = tones - (shares * tones).sum(axis=1, keepdims=True)
    spread = np.sqrt((shares * centred**2).sum(axis=1, keepdims=True))
    covariance = np.einsum("is,iscp,c->icp", shares * centred, basis, LUMA)[:, None]
    kept = limits.as_references(np.minimum(spread, limits.options.ample_contrast))
    lumas = limits.value("skin_gamma")[..., None, None] * LUMA[:, None] * basis
    gammas = slopes * tones[..., None, None] - lumas
    return [
        (gammas, np.where(limits.may_be_skin(colors), -slack - limits.fade, -np.inf)),
        (slopes, limits.value("slope", tones) * kept - slack),
        (
            covariance,
            np.minimum(limits.value("contrast") * kept * spread, limits.options.ample_contrast)
            * spread
            - 1e-6,
        ),
    ]


def _keeps_skin_color(
    colors: Floats, basis: Floats, targets: Floats, slack: Floats, limits: Limits
) -> Constraints:
    """A face does not turn pale as it is lifted. It may lose the warmth that greys are to lose."""
    tones, warmth = colors @ LUMA, colors[..., 0] - colors[..., 2]
    needed = limits.value("skin_color") * warmth / np.maximum(tones, SKIN_TONES[0])
    rows = (_CASTS[0] - needed[..., None] * LUMA)[..., None] * basis
    red, _, blue = splines.evaluate(targets, tones)
    least = np.minimum(0, red - blue) - slack - limits.fade
    return rows, np.where(limits.may_be_skin(colors), least, -np.inf)


def _keeps_faces(network: Network, limits: Limits) -> list[Constraints]:
    """Skin does not turn orange or red so that a wall can be warmer, nor does dark skin sink."""
    skin = network.photos.skin
    colors = Saturation(network.saturations).on_colors(skin.colors)
    basis, tones = splines.basis(colors.ravel()).reshape(*colors.shape, -1), colors @ LUMA
    own = colors @ ORANGENESS.T / (tones[..., None] + 1e-9)
    most = np.maximum(limits.value("skin_warming")[..., None] * own, limits.options.natural_skin)
    rows = (most[..., None] * LUMA - ORANGENESS)[..., None] * basis[:, :, None]
    slack = np.where(skin.shares < limits.options.min_share, np.inf, limits.led[:, None])
    return [
        (rows.reshape(len(rows), 4, 3, -1), -slack.repeat(2, axis=1)),
        (LUMA[:, None] * basis[:, :1], (tones - limits.value("dark_skin_drop") - slack)[:, :1]),
    ]


def _stays_clean(colors: Floats, basis: Floats, slack: Floats, limits: Limits) -> Constraints:
    """A good photo does not take on the lamplight of the others, in any of its lighter colours."""
    rows = ORANGENESS[..., None] * basis[:, :, None]
    most = (colors @ ORANGENESS.T).clip(0, None) + (limits.new_orange + slack)[..., None]
    most = np.where((colors @ LUMA > _LEAST_CLEAN_TONE)[..., None], most, np.inf)
    return -rows.reshape(len(rows), -1, *rows.shape[3:]), -most.reshape(len(rows), -1)


def _keeps_unshared_color(
    colors: Floats, basis: Floats, shared: Floats, casts: Floats, slack: Floats, limits: Limits
) -> Constraints:
    """A blue sky stays blue when the wall in its shade is warmed, unless its reference has none."""
    # Where even a reference's cooler highlights are warm, that is its look.
    warmth = limits.of_references(casts[:, 0, :1].clip(0, None) * limits.pinned[:, None])
    slack = slack + warmth * _BLUE_PER_WARMTH
    chroma = colors @ CHROMA
    size = np.linalg.norm(chroma, axis=2)
    rows = (chroma / (size[..., None] + 1e-9))[..., None] * basis
    sky = skyness(colors)
    least = (sky * limits.value("unshared_color") - shared) * size - limits.options.noise - slack
    return rows, np.where(sky > 0, least, -np.inf)


def _takes_no_tint(
    colors: Floats, basis: Floats, aimed: Floats, shared: Floats, slack: Floats, limits: Limits
) -> list[Constraints]:
    """No swatch ends greener or more magenta than it was and than its target, in proportion.

    Everyone knows the hue of white and of the sky. Only a reference may lead those astray.
    """
    tones, rows, own = colors @ LUMA, _CASTS[1][:, None] * basis, colors @ _CASTS[1]
    sky = skyness(colors)
    familiar = np.maximum(whiteness(colors), sky * (1 - shared))
    familiar *= (1 - limits.led[:, None]) * ~limits.follows[:, None]
    wanted = aimed @ _CASTS[1]
    harmless = wanted.clip(np.minimum(own, 0), np.maximum(own, 0))
    wanted += familiar * (harmless + sky * (own - harmless) - wanted)
    darker = np.minimum(1, (tones + GAIN_OFFSET) / (abs(aimed @ LUMA) + GAIN_OFFSET))
    allowed = np.stack([own, wanted * darker, wanted])
    # Also where a photo follows an exact link: tones that it did not sample have only the target.
    margin = limits.options.limits.new_tint + slack
    return [(rows, allowed.min(axis=0) - margin), (-rows, -allowed.max(axis=0) - margin)]


def _takes_no_cast(
    basis: Floats, weights: Floats, casts: Floats, limits: Limits
) -> list[Constraints]:
    """The lightest colours, cool and warm, go only towards neutral or a reference's cast."""
    count, bands = weights.shape[:2]
    means = np.einsum("ibw,ibwcp->iwcp", weights, basis.reshape(count, bands, 2, 3, -1))
    rows = (means[:, :, None] * _CASTS[..., None]).reshape(count, 4, 3, -1)
    own = casts.reshape(count, 4)
    allowed = np.stack([np.zeros_like(own), own, limits.of_references(own)])
    cooler, warmer = (
        np.tile(np.hstack([limits.value(name), limits.value("new_tint")]), 2) * limits.cast_leeway
        for name in ("new_coolness", "new_warmth")
    )
    return [(rows, allowed.min(axis=0) - cooler), (-rows, -allowed.max(axis=0) - warmer)]


def _in_each_channel(rows: Floats, least: Floats) -> Constraints:
    """The same rows for every photo. `least` is (photos, 1), or has a column for each channel."""
    spread = np.einsum("cd,kp->ckdp", np.eye(3), rows).reshape(-1, 3, rows.shape[1])
    least = np.broadcast_to(least, (len(least), 3)).repeat(len(rows), axis=1)
    return np.broadcast_to(spread, (*least.shape, *spread.shape[1:])), least

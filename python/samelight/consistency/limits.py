"""How far each photo may move for the sake of agreement."""

from dataclasses import dataclass, field

import numpy as np

from samelight import _core
from samelight._graphs import degrees, sum_at
from samelight._types import Flags, Floats
from samelight.color import splines
from samelight.color.spaces import LUMA
from samelight.consistency.network import Network

SKIN_TONES = 0.15, 0.8  # darker ones show little colour, and lighter ones need a shoulder
_LEVEL = 1 / 255
# For each limit that is a pair: the tones between which it passes from one value to the other.
_RANGES = {
    "floor": (0.7, 0.85),
    "slope": (0.5, 0.7),
    "local_slope": (0.4, 0.6),
    "local_cast": (0.4, 0.8),
    "max_slope": (0.5, 0.8),  # of a channel over luma
}


@dataclass(frozen=True, kw_only=True)
class HarmLimits:
    """What a photographer does not mind. A pair is for darker tones and for lighter ones."""

    floor: tuple[float, float] = (0.78, 0.91)  # the share of itself that a tone keeps
    max_drop: float = 0.048  # tones: the most by which it may end darker, unless it stays light
    dark_skin_drop: float = 0.03  # in place of that, since such a face has less to spare
    # A tone may rise to this one, or by this share of its distance from white. Higher, skin burns.
    ceiling: float = 0.75
    shoulder: float = 0.31
    # Tones: the most that it rises if the photo is well exposed, and its links are few.
    doubted_lift: float = 0.04
    max_gain: float = 4  # about four stops, beyond which shadows show only their noise
    max_black: float = 0.01  # tones. Higher looks like fog
    # The slope where a photo has content. Light writing on a slide has little contrast to spare.
    slope: tuple[float, float] = (0.7, 0.9)
    # As skin is lifted: the slope of log(new) on log(old), and the share of its saturation left.
    skin_gamma: float = 0.785
    skin_color: float = 0.965
    skin_warming: float = 1.0  # the factor on its redness and warmth, beyond `natural_skin`
    # In a channel that is dim in the shadows, whose noise would turn into blotches, and in others.
    max_slope: tuple[float, float] = (2.3, 4.0)
    contrast: float = 0.95  # the share of the spread of its tones that a photo keeps
    colourfulness: float = 0.985  # and of its colours, that a group keeps
    unshared_color: float = 0.6  # the share of its colour that a sky keeps if no link shows it
    # Tones: the cast that its lightest colours may take on. The eye forgives warmth sooner.
    new_warmth: float = 0.045
    new_coolness: float = 0.012
    new_tint: float = 0.014
    # In any one place, after the gain field: the slope, and the logarithm of a new cast.
    local_slope: tuple[float, float] = (0.38, 0.61)
    skin_slope: float = 0.45  # in place of `local_slope`. A flatter face loses its modelling
    local_cast: tuple[float, float] = (0.17, 0.04)
    local_cast_on_white: float = 0.02  # in place of `local_cast`, away from neutral


# Only keeps content from sinking to black or burning to white.
LOOSE = HarmLimits(
    floor=(0.45, 0.45),
    max_drop=1,
    dark_skin_drop=1,
    ceiling=0.9,
    shoulder=0.6,
    doubted_lift=1,
    max_gain=5,
    max_black=1,
    slope=(0.36, 0.36),
    contrast=0,
    skin_gamma=0,
    skin_color=0,
    skin_warming=10,
    max_slope=(5, 5),
    colourfulness=0,
    unshared_color=-10,
    new_warmth=1,
    new_coolness=1,
    new_tint=1,
    local_slope=(0.2, 0.2),
    skin_slope=0.2,
    local_cast=(1, 1),
    local_cast_on_white=1,
)


@dataclass(frozen=True, kw_only=True)
class ProtectionOptions:
    limits: HarmLimits = field(default_factory=HarmLimits)
    keeps_exposure: bool = False  # then luma stays within a level
    light_tone: float = 0.58  # a face that ends above it is still well exposed
    ample_contrast: float = 0.235  # the spread of tones from which a backlit photo can spare some
    natural_skin: tuple[float, float] = (0.47, 0.72)  # redness and warmth over luma
    skin_warmth: float = 0.15  # (red - blue) / red, from which a mid-tone may be skin of any shade
    # The share of its leeway that the best photo gives up: to get darker, and to take on a cast.
    leaders_firmness: tuple[float, float] = (0.8, 0.5)
    # Scores of exposure over which a photo comes to be good as it is, and sums of overlaps over
    # which its links come to overrule that.
    well_exposed: tuple[float, float] = (0.68, 0.78)
    convincing_overlap: tuple[float, float] = (0.5, 0.66)
    # The weight of a photo's links from which it goes all the way to its target. One small link of
    # a subject in another pose has a third of this, and may show only that subject's shading.
    convincing_weight: float = 0.2
    # Tones: how much redder or warmer such a photo's lighter colours may get, if it has this lead.
    leaders_orange: float = 0.02
    ample_lead: float = 0.33
    natural_black: float = 0.04  # tones. A reference that is faded by less just has no shadows
    noise: float = 0.01  # tones: a change that is always allowed
    min_share: float = 0.004  # of a photo's pixels, for a swatch to matter: a small face
    light_share: float = 0.15  # of the pixels: the lightest, by which the eye judges a cast
    channel_shoulder: float = 0.6  # as `shoulder`, for a colour's strongest channel
    max_saturation: float = 1.17  # the factor that may give a group its colourfulness back
    # That factor takes no photo beyond this many times its own colourfulness.
    max_vividness: float = 1.05

    # How firmly a photo keeps to its target when a neighbour is held back, as a share of its links'
    # weight, and how much more firmly if it sets the look.
    independence: float = 0.28
    leaders_independence: float = 0.4
    hue_stiffness: float = 5  # a constraint on luma would else be met by green alone

    min_sampled: float = 0.004  # the share of samples near a tone that counts as knowing it
    coloured_below: float = 0.96  # a tone in one channel, under which content is not white
    # A white that is over this tone in the other photo too is burnt out in both, and stays white.
    burnt_above: float = float("inf")
    same_view: float = 0.7  # an overlap that leaves out little but plain areas
    min_votes: float = 0.25  # the share of a photo's weight that shows its white to be burnt out


class Limits:
    """Those of every photo. Tones are arrays of shape (photos, any).

    Photos that exact links join are as one. Their references, or else the best of them, are
    protected. The others follow: with the LOOSE limits, and in the tones that were sampled
    with none but that they do not burn.
    """

    def __init__(
        self,
        network: Network,
        pinned: Flags,
        shares: Floats,
        leads: Floats,
        options: ProtectionOptions,
    ) -> None:
        """`shares` say how much of each reference's look each photo takes."""
        self.leads, self.led = leads, shares.sum(axis=1)  # the second is how far references lead it
        self.options, self.pinned, self._network, self._shares = options, pinned, network, shares
        parts = _core.connected_parts(len(pinned), network.pairs[network.is_exact])
        merits = leads + network.photos.exposure_scores * network.authority
        ranks = np.where(pinned, np.inf, merits)
        order = np.lexsort([-ranks, parts])
        best = ranks[order[np.searchsorted(parts[order], parts)]]
        self.follows, self.is_tied_to_reference = ranks < best, np.isinf(best)
        self._doubt = self._doubt_of_exposure()
        tone_firmness, cast_firmness = options.leaders_firmness
        leading = (leads * ~self.follows)[:, None]
        self._tone_leeway = 1 - tone_firmness * np.maximum(leading, self._doubt[:, None])
        self.cast_leeway = 1 - cast_firmness * leading
        cleanness = (self._doubt * leads / options.ample_lead).clip(1e-3, 1)
        self.new_orange = options.leaders_orange / cleanness[:, None]
        # Each link's share of the weight of each of its two photos, if it is exact.
        total = degrees(network.pairs, network.weights, len(pinned))[network.pairs]
        self._link_shares = network.weights[:, None] / total
        self._exact_shares = self._link_shares * network.is_exact[:, None]
        # How much lighter its references' black is than its own, as in a faded look.
        blacks = network.photos.blacks[:, None]
        self.fade = np.maximum(0, self.of_references(blacks) - blacks - options.natural_black)

    def _doubt_of_exposure(self) -> Floats:
        """From 0 to 1. A few small links do not show a well exposed photo to be wrong."""
        network, options = self._network, self.options
        shared = degrees(network.pairs, network.overlaps * ~network.is_inferred, len(self.pinned))
        merit = np.interp(network.photos.exposure_scores, options.well_exposed, [0, 1])
        doubt = merit * np.interp(shared, options.convincing_overlap, [1, 0])
        return np.asarray(doubt * (1 - self.led) * ~self.follows)

    def conviction(self) -> Floats:
        """From 0 to 1: the share of the way to its target that each photo's links justify."""
        network = self._network
        weights = network.weights / network.authority[network.pairs].min(axis=1)
        total = degrees(network.pairs, np.where(network.is_exact, np.inf, weights), len(self.led))
        return np.asarray(np.clip(total / self.options.convincing_weight, self.led, 1))

    def value(self, name: str, tones: Floats | None = None) -> Floats:
        """One field of `HarmLimits` as a column or, for a pair, at the given tones."""
        values = getattr(LOOSE, name), getattr(self.options.limits, name)
        if tones is not None:
            values = (
                np.interp(tones, _RANGES[name], values[0]),
                np.interp(tones, _RANGES[name], values[1]),
            )
        return np.asarray(np.where(self.follows[:, None], *values), np.float64)

    def of_references(self, values: Floats) -> Floats:
        """For each photo, the blend of its references' values, or its own if it has none."""
        rest = 1 - self.led[:, None]
        return np.asarray(self._shares @ values[self.pinned] + rest * values)

    def as_references(self, measures: Floats) -> Floats:
        """The share of them that a photo must keep, since it may become like its reference."""
        own = measures + self.options.noise
        return np.asarray(np.minimum(1, (self.of_references(own) / own).max(axis=1, keepdims=True)))

    def lowest(self, tones: Floats) -> Floats:
        if self.options.keeps_exposure:
            return tones - _LEVEL
        darker = self.as_references(self._network.photos.shadows_and_means)
        tones, options = darker * tones, self.options
        drops = np.maximum(self.value("max_drop") - options.noise, tones - options.light_tone)
        drops = np.minimum(drops, (1 - self.value("floor", tones)) * tones)
        return np.asarray(tones - drops * self._tone_leeway - options.noise)

    def highest(self, tones: Floats) -> Floats:
        if self.options.keeps_exposure:
            return tones + _LEVEL
        light = np.maximum(self.value("ceiling"), tones + self.value("shoulder") * (1 - tones))
        most = np.minimum(light, self.value("max_gain") * (tones + self.options.noise) + self.fade)
        return most - self._doubt[:, None] * np.maximum(
            0, most - tones - self.value("doubted_lift")
        )

    def may_be_skin(self, colors: Floats) -> Flags:
        tones, warmth = colors @ LUMA, colors[..., 0] - colors[..., 2]
        is_warm = warmth > self.options.skin_warmth * colors[..., 0]
        return np.asarray(is_warm & (tones > SKIN_TONES[0]) & (tones < SKIN_TONES[1]))

    def known(self, tones: Floats) -> Floats:
        """From 0 to 1: how well the exact links that a photo follows sampled these tones."""
        histograms = self._exact_shares[..., None] * (LUMA @ self._network.lights["tones"])
        sampled = sum_at(self._network.pairs, histograms, len(tones)) * self.follows[:, None]
        bins = np.rint(tones.clip(0, 1) * (sampled.shape[1] - 1)).astype(np.int64)
        return np.minimum(1, np.take_along_axis(sampled, bins, axis=1) / self.options.min_sampled)

    def keeps_white(self, curves: Floats) -> Floats:
        """From 0 to 1. Not if exact links show that white, corrected, to be a colour."""
        network = self._network
        # A reference asks for its look, so there a link need be only nearly exact.
        shares = np.maximum(
            self._exact_shares * self.follows[network.pairs],
            self._link_shares * network.exactness[:, None] * self.led[network.pairs],
        )
        elsewhere = network.lights["white_elsewhere"].transpose(2, 0, 1)[..., None]
        seen = splines.evaluate(curves[:, network.pairs[:, ::-1]], elsewhere)[..., 0]
        is_burnt = elsewhere.min(axis=(0, -1)) > self.options.burnt_above
        is_coloured = (seen.min(axis=0) < self.options.coloured_below) & ~is_burnt
        votes = np.where(is_coloured, shares, -shares)
        # Samples may not reach a plain sky. Yet if the same view has no white, that is a colour.
        is_same_view = network.overlaps[:, None] > self.options.same_view
        lacks_white = is_same_view & (network.has_white[network.pairs[:, ::-1]] == 0)
        has_say = (network.lights["white_share"] > 0) | lacks_white
        totals = sum_at(network.pairs, votes * has_say, curves.shape[1])
        return np.asarray(network.has_white * (1 - (totals / self.options.min_votes).clip(0, 1)))

"""The options of a solve, and the named sets of them. A step with None for options is left out."""

from dataclasses import dataclass, field, replace

from samelight.color import splines
from samelight.consistency.backends import BACKENDS
from samelight.consistency.best_look import BestLookOptions
from samelight.consistency.drift import DriftOptions
from samelight.consistency.field import FieldOptions
from samelight.consistency.joining import JoinOptions
from samelight.consistency.limits import LOOSE, ProtectionOptions
from samelight.consistency.mean_look import MeanLookOptions
from samelight.consistency.prior import PriorOptions
from samelight.consistency.propagation import PropagationOptions
from samelight.consistency.references import ReferenceOptions
from samelight.consistency.saturation import SaturationOptions
from samelight.consistency.sequence import SequenceOptions
from samelight.consistency.shading import ShadingOptions
from samelight.consistency.slopes import SlopeOptions
from samelight.consistency.tilt import TiltOptions
from samelight.consistency.toning import ToningOptions
from samelight.consistency.vetting import VettingOptions
from samelight.consistency.vignetting import VignettingOptions
from samelight.consistency.weights import WeightOptions
from samelight.errors import SamelightError


@dataclass(frozen=True, kw_only=True)
class SolveOptions:
    backend: str = "goldfarb-idnani"
    # Of a link's weight, the share that is spread over all tones; the rest goes to those that it
    # sampled. None is the paper's pair fit.
    uniform_share: float | None = 0.07
    toning: ToningOptions | None = field(default_factory=ToningOptions)
    vetting: VettingOptions | None = field(default_factory=VettingOptions)
    shading: ShadingOptions | None = field(default_factory=ShadingOptions)
    weights: WeightOptions | None = field(default_factory=WeightOptions)  # None: the overlaps
    saturation: SaturationOptions | None = field(default_factory=SaturationOptions)
    prior: PriorOptions = field(default_factory=PriorOptions)
    drift: DriftOptions | None = field(default_factory=DriftOptions)
    look: BestLookOptions | MeanLookOptions | None = field(default_factory=BestLookOptions)
    sequence: SequenceOptions | None = None
    references: ReferenceOptions | None = field(default_factory=ReferenceOptions)  # None: as bounds
    protection: ProtectionOptions | None = field(default_factory=ProtectionOptions)
    gain_field: FieldOptions | None = field(default_factory=FieldOptions)
    # A photo is left alone if its mean and its largest change, in tones, stay under these. Saving
    # a JPEG again would change it more.
    min_change: tuple[float, float] | None = (0.5 / 255, 2.5 / 255)
    propagation: PropagationOptions = field(default_factory=PropagationOptions)
    joins: JoinOptions = field(default_factory=JoinOptions)

    def __post_init__(self) -> None:
        if self.backend not in BACKENDS:
            raise SamelightError(f"solver must be {' or '.join(BACKENDS)}, not {self.backend!r}.")


DEFAULT = SolveOptions()

# Equations 2, 3 and 6 of HaCohen et al. 2013, read as L = 255 on intensities from 0 to 1.
PAPER = SolveOptions(
    uniform_share=None,
    toning=None,
    vetting=None,
    shading=None,
    weights=None,
    saturation=None,
    prior=PriorOptions(
        value=0,
        slope=0,
        bend=0.08 * splines.SEGMENTS,  # its sum over the segments, as an integral
        midpoints=170,
        black=50_000,
        white=50_000,
        min_white_share=0,
        grows_with_degree=False,
        min_slope=0.2,
        max_black_lift=0,
        bounds_at_midpoints=True,
    ),
    drift=None,
    look=None,
    references=None,
    protection=None,
    gain_field=None,
    min_change=None,
)

# Finer and freer than the default's, since no face has to be spared.
_FREE_FIELD = FieldOptions(
    side=12,
    levels=6,
    value=(1e-3, 5e-4),
    gradient=(3e-4, 2e-4),
    level_gradient=(2e-3, 3e-4),
    outlier_scale=(0.1, 0.08),
    max_gain=(0.4, 0.12),
    max_steepening=0.4,
    agreement=1.2 / 255,
    least_stiffness=0,
    light_hold=1,
    sky_smoothing=1,
    ample_overlaps=(1e-9, 1e-9),
    rounds=3,
    iterations=12,
    max_samples=float("inf"),
)

_LOOSE_PROTECTION = ProtectionOptions(
    limits=LOOSE, convincing_overlap=(-1, 0), convincing_weight=1e-9
)

# For pixels that will be merged: agreement comes first, and the album keeps its mean look.
SURVEY = SolveOptions(
    shading=ShadingOptions(vignetting=VignettingOptions()),
    drift=DriftOptions(cast_lengths=(3, 6)),
    look=MeanLookOptions(),
    protection=_LOOSE_PROTECTION,
    gain_field=_FREE_FIELD,
)

# Overlaps are given, not guessed, and seams must vanish even where that takes a tone far.
_PANORAMA = replace(
    SURVEY,
    toning=None,
    vetting=None,
    saturation=SaturationOptions(fits=1),  # a second changes no seam
    protection=replace(_LOOSE_PROTECTION, burnt_above=0.99),
    # Coarse and wary, or it would follow the edges that an alignment leaves out of register.
    gain_field=replace(
        _FREE_FIELD,
        side=5,
        levels=4,
        value=(1e-3, 1e-3),
        gradient=(3e-4, 3e-4),
        level_gradient=(2e-3, 1e-3),
        outlier_scale=(0.04, 0.03),
        agreement=0.3 / 255,
        samples=256,
        rounds=2,
        iterations=6,
    ),
)


def for_panorama(references: frozenset[int]) -> SolveOptions:
    """Each image also loses its own slope of light."""
    # A few slopes can pass for a falloff by chance, and they take up a real one that is missed.
    # Calm cells scatter little, so the fits need fewer samples and rounds than on an album.
    vignetting = VignettingOptions(significance=(6, 10), shoulders=(7,), rounds=3, samples=64)
    slopes = SlopeOptions(references=references, samples=64)
    tilt = TiltOptions(min_photos=20)  # a flight's mosaic has more, and a panorama has no tilt
    shading = ShadingOptions(vignetting=vignetting, slopes=slopes, tilt=tilt)
    return replace(_PANORAMA, shading=shading)


def for_sequence(options: SolveOptions) -> SolveOptions:
    """Frames have no common look. One that was left alone, or had its own field, would flicker."""
    if not options.references:
        raise SamelightError("The paper's model has no sequence mode.")
    return replace(
        options,
        shading=None,
        toning=None,  # the trend holds against one odd frame, and a fade to grey must be seamless
        drift=None,
        look=None,
        gain_field=None,
        sequence=SequenceOptions(),
        min_change=None,
    )


def keeping_exposure(options: SolveOptions) -> SolveOptions:
    """Only colour is matched."""
    if not options.protection:
        raise SamelightError("The paper's model cannot keep exposure.")
    protection = replace(options.protection, keeps_exposure=True)
    joins = replace(options.joins, exposure_share=0)
    return replace(options, shading=None, protection=protection, joins=joins)


def in_one_light(options: SolveOptions) -> SolveOptions:
    """No link is dropped as one between day and night."""
    vetting = options.vetting and replace(options.vetting, max_uneven_stops=float("inf"))
    return replace(options, vetting=vetting)

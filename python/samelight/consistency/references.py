"""Each photo aims at its result without references, under a blend of the references' looks."""

from dataclasses import dataclass

import numpy as np

from samelight._types import Flags, Floats
from samelight.color import splines
from samelight.consistency.drift import DriftOptions, remove_drift
from samelight.consistency.energy import Minimum
from samelight.consistency.network import Network
from samelight.consistency.propagation import harmonic_shares
from samelight.consistency.targets import Targets
from samelight.consistency.weights import exact_shares


@dataclass(frozen=True, kw_only=True)
class ReferenceOptions:
    # Solving again sharpens the result near a reference. Further off it would bring drift back, so
    # its effect leaks away by this share at each link.
    leak: float = 0.05


def follow_references(
    targets: Targets,
    minimum: Minimum,
    network: Network,
    pinned: Flags,
    shares: Floats,
    options: ReferenceOptions,
    drift: DriftOptions | None,
) -> Targets:
    """Groups without a reference keep their `targets`."""
    # A reference's look is what takes its own result back to the original.
    unchanged = splines.identity(splines.FINE_SEGMENTS)
    own = splines.monotone_through(
        splines.invert(minimum.curves[:, pinned], splines.CONTROL_POINTS)
    )
    curves = splines.composed(unchanged + shares @ (own - unchanged), minimum.curves)
    curves[:, pinned] = splines.identity()
    change = minimum.energy.minimise(curves, pinned=pinned, errors=minimum.errors) - curves
    change = remove_drift(change, network, drift) if drift else change
    near = harmonic_shares(network, pinned, options.leak).sum(axis=1)
    exact = exact_shares(network.pairs, network.weights, network.exactness, len(pinned))
    curves += np.maximum(near, exact)[:, None] * (change - shares @ change[:, pinned])
    has_reference = shares.sum(axis=1) > 0
    return Targets(
        np.where(has_reference[:, None], curves, targets.curves),
        np.where(
            has_reference,
            np.exp(shares @ -np.log(network.saturations[pinned])),
            targets.saturations,
        ),
        np.where(has_reference, 0, targets.leads),
    )

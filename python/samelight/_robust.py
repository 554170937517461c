"""The weight that makes least squares ignore outliers."""

from samelight._types import Floats


def cauchy(residuals: Floats, scale: float) -> Floats:
    """1 for a residual of zero, and a half for one of `scale`."""
    return 1 / (1 + (residuals / scale) ** 2)

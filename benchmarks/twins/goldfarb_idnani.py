"""The dual active-set method of Goldfarb and Idnani (1983), with an updated QR factor."""

import numpy as np
from scipy.linalg import cholesky, qr_delete, qr_insert, solve_triangular


def solve_qp(g, a, c, b):
    """Minimises x'Gx/2 - a'x subject to C'x >= b."""
    # In y = L'x the objective is a distance, and each step a projection.
    lower = cholesky(g, lower=True)
    normals = solve_triangular(lower, c, lower=True)
    y = solve_triangular(lower, a, lower=True)
    lengths = np.linalg.norm(c, axis=0)
    q, r = np.eye(len(a)), np.zeros((len(a), 0))
    multipliers = np.zeros(0)
    while True:
        distances = (normals.T @ y - b) / lengths
        worst = distances.argmin()
        if distances[worst] > -1e-10:
            return solve_triangular(lower, y, lower=True, trans="T")
        normal, own_multiplier = normals[:, worst], 0.0
        while True:
            active = len(multipliers)
            d = q.T @ normal
            rates = (
                solve_triangular(r[:active], d[:active], check_finite=False) if active else d[:0]
            )
            gain = d[active:] @ d[active:]
            full = (b[worst] - normal @ y) / gain if gain > 1e-20 * (d @ d) else np.inf
            limits = np.divide(multipliers, rates, out=np.full(active, np.inf), where=rates > 0)
            step = min(full, limits.min(initial=np.inf))
            if step == np.inf:
                raise ValueError("the constraints are inconsistent")
            y = y + step * (q[:, active:] @ d[active:])
            multipliers, own_multiplier = multipliers - step * rates, own_multiplier + step
            if step == full:
                q, r = qr_insert(q, r, normal, active, "col", check_finite=False)
                multipliers = np.append(multipliers, own_multiplier)
                break
            q, r = qr_delete(q, r, limits.argmin(), which="col", check_finite=False)
            multipliers = np.delete(multipliers, limits.argmin())

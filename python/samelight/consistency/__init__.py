"""From links to corrections. `solver.py` gives the steps in order, and docs/method.md the energy.

Within this package, curves are arrays of shape (3, photos, parameters), and tones run from 0 to 1.
"""

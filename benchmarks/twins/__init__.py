"""Each kernel of the core again, in plain Python and NumPy.

Tests hold the core to these, and the benchmarks time both. They are vectorised wherever the
algorithm allows it.
"""

"""Fails unless the installed core has every vector kernel that NumPy says this processor runs."""

import sys

from numpy._core._multiarray_umath import __cpu_features__

from samelight import _core

NEEDS = {
    "avx2": ["AVX2"],
    "avx512": ["AVX512F", "AVX512BW", "AVX512VL", "AVX512VNNI", "AVX512VBMI"],
    "neon": ["ASIMD"],
}

expected = [name for name, needs in NEEDS.items() if all(map(__cpu_features__.get, needs))]
found = _core.instruction_sets()
print("Kernels:", *found)
if not expected:
    sys.exit("This processor runs none of the vector kernels, so they cannot be checked.")
if found != ["portable", *expected]:
    sys.exit(f"The core should have these vector kernels here: {', '.join(expected)}.")

import subprocess
from pathlib import Path

from tests.helpers import program

HERE = Path(__file__).parent
CPP = HERE.parents[1] / "cpp"


def test_neon_kernels_give_the_portable_bits(tmp_path):
    compiler, emulator = program("aarch64-linux-gnu-g++"), program("qemu-aarch64")
    sources = [CPP / f"samelight/simd/{name}.cpp" for name in ("dispatch", "portable", "neon")]
    colors = "portable", "neon", "octave_cubics"
    sources += [CPP / f"samelight/color/kernels/{name}.cpp" for name in colors]
    flags = ["-std=c++20", "-O3", "-static", "-Wall", "-Wextra", "-Werror", "-ffp-contract=off"]
    includes = ["-I", CPP, "-isystem", CPP / "third_party/eigen"]
    check = tmp_path / "check"
    subprocess.run(
        [compiler, *flags, *includes, *sources, HERE / "compare_kernels.cpp", "-o", check],
        check=True,
    )
    assert subprocess.check_output([emulator, check], text=True) == "neon: 0 differ\n"

"""Runs benchmarks and, with --write, puts their tables into docs/benchmarks.md."""

import argparse
import importlib
import os
import re
import time
from pathlib import Path

# Peers get the one thread that samelight's kernels get. This must precede their import.
os.environ |= {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "OPENCV_FOR_THREADS_NUM": "1"}

PAGE = Path(__file__).resolve().parents[1] / "docs" / "benchmarks.md"
# The page names the function that fills each of its gaps: <!-- module.function --> ... <!-- end -->
GAP = r"(<!-- ({}) -->\n).*?(<!-- end -->)"


def main():
    from benchmarks.data import SHARED  # which loads OpenCV

    available = [
        match[2] for match in re.finditer(GAP.format(r"\w+\.\w+"), PAGE.read_text(), re.DOTALL)
    ]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "names", nargs="*", help=f"any of {', '.join(available)}, or a module; default: all"
    )
    parser.add_argument("--write", action="store_true")
    options = parser.parse_args()
    if unknown := set(options.names) - {*available, *(name.split(".")[0] for name in available)}:
        parser.error(f"unknown benchmarks: {', '.join(sorted(unknown))}")
    absent = [
        SHARED / each
        for each in ("photos", "formats", "cases", "tools")
        if not (SHARED / each).is_dir()
    ]
    for name in available:
        module, function = name.split(".")
        if options.names and {name, module}.isdisjoint(options.names):
            continue
        start = time.perf_counter()
        try:
            text = getattr(importlib.import_module(f"benchmarks.{module}"), function)()
        except Exception as error:
            # Each library has its own error for a missing file, but all name it.
            if not any(str(folder) in str(error) for folder in absent):
                raise
            print(f"{name} is skipped: it needs the data in {SHARED}. See docs/benchmarks.md.\n")
            continue
        print(f"{name} ({time.perf_counter() - start:.0f} s)\n\n{text}\n", flush=True)
        if options.write:
            page = PAGE.read_text()
            gap = re.search(GAP.format(re.escape(name)), page, re.DOTALL)
            PAGE.write_text(f"{page[: gap.end(1)]}{text}\n{page[gap.start(3) :]}")


if __name__ == "__main__":
    main()

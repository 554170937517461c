"""Timing, and the tables that results are printed in."""

import time


def seconds(work, repeats=3):
    """The shortest wall time of several runs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def duration(value):
    for unit, size in (("s", 1), ("ms", 1e-3)):
        if value >= size:
            return (
                f"{value / size:.3g} {unit}"
                if value < 999.5 * size
                else f"{value / size:,.0f} {unit}"
            )
    return f"{value * 1e6:.3g} µs"


def times(slower, faster):
    ratio = slower / faster
    return f"{ratio:,.0f}×" if ratio >= 20 else f"{ratio:.1f}×" if ratio >= 3 else f"{ratio:.2f}×"


def race(label, ours, theirs):
    """A row of two times and their ratio."""
    return [label, duration(ours), duration(theirs), times(theirs, ours)]


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)

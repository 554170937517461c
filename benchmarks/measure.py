"""Timing, and the tables that results are printed in."""

import json
import math
import os
import subprocess
import sys
import time


def seconds(work, repeats=3, clock=time.perf_counter):
    """The shortest time of several runs."""
    times = []
    for _ in range(repeats):
        start = clock()
        work()
        times.append(clock() - start)
    return min(times)


def least_seconds(calls, rounds, clock=time.process_time):
    """By default of CPU, in all threads. The calls take turns, so that a busy spell hits all."""
    turns = [[seconds(call, 1, clock) for call in calls] for _ in range(rounds)]
    return list(map(min, zip(*turns, strict=True)))


def fastest(calls, budget=0.05):
    """Seconds for each. They take turns, so that a slow spell of the machine slows all alike."""
    best, repeats = dict.fromkeys(calls, math.inf), dict.fromkeys(calls, 1)
    for _ in range(8):
        for name, call in calls.items():
            if 10 * budget < best[name] < math.inf:
                continue
            start = time.thread_time()
            for _ in range(repeats[name]):
                call()
            best[name] = min(best[name], (time.thread_time() - start) / repeats[name])
            repeats[name] = int(budget / 25 / best[name]) + 1
    return best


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


def in_own_process(code, *arguments, **environment):
    """What Python code puts in `figures`, with its CPU and wall time and its peak GB."""
    # The peak that the system reports for a child starts from its parent's, so it is read inside.
    script = f"""
import json, re, sys, time
figures = {{}}
{code}
peak = int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) / 2**20
print(json.dumps(figures | {{"cpu": time.process_time(), "peak": peak}}))
"""
    start = time.perf_counter()
    command = [sys.executable, "-c", script, *arguments]
    done = subprocess.run(command, stdout=subprocess.PIPE, env=os.environ | environment, check=True)
    return json.loads(done.stdout) | {"wall": time.perf_counter() - start}

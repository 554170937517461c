"""Makes the clock tick as on Windows. Wine's is finer, and Dask waits for equal readings."""

import time
from functools import partial

TICK = time.get_clock_info("time").resolution


def last_tick(clock):
    return clock() // TICK * TICK


time.time = partial(last_tick, time.time)

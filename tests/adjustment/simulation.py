"""Series with a known season, and a short way to adjust them."""

import numpy as np

from tests.support import columns, load_series

METHODS = ["x11", "seats"]


def simulated(length, period=12, seed=0):
    """A drifting level near 100, a fixed season and noise of size 1; and that season."""
    random = np.random.default_rng(seed)
    pattern = 5 * random.normal(size=period)
    season = np.resize(pattern - pattern.mean(), length)
    return 100 + np.cumsum(0.1 + 0.5 * random.normal(size=length)) + season + random.normal(
        size=length
    ), season


def disturbed(length, period):
    """A series with a moving season, a spike and a level shift. No random numbers go into it."""
    t = np.arange(length)
    noise, steps = (np.cos(np.pi * (t * t * factor % 101) / 101) for factor in (37, 59))
    season = 8 * np.sin(2 * np.pi * t / period + t / 150) + 3 * np.cos(np.pi * t)
    y = 100 + 0.2 * t + np.cumsum(0.7 * steps) + season + noise
    return y + 20 * (t == length // 3) + 15 * (t >= 2 * length // 3)


def adjust(con, values, options, period=12):
    load_series(con, values, period)
    key = "key := 'key'," * isinstance(values, dict)
    return columns(con, f"FROM ts_decompose('series', 'time', 'value', {key} {options}) ORDER BY ALL")

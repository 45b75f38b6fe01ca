"""Filling gaps so that they follow the season."""

import math

import numpy as np

from duckts.kernels.gaps import interpolate_gaps
from duckts.kernels.mstl import decompose_stl
from duckts.kernels.runtime import Floats, Ragged, for_each_series


def fill_seasonally(values: Ragged, periods: list[int]) -> Floats:
    """Interpolate the seasonally adjusted series, and add STL's seasonals back. Gaps at the ends stay."""
    seasonal = decompose_stl(values, periods)[1].sum(axis=1)
    adjusted = values.like(values.flat - seasonal)
    for_each_series(interpolate_gaps, adjusted)
    floors = np.where(values.count(values.flat < 0) == 0, 0.0, -math.inf)
    estimates = np.maximum(adjusted.flat + seasonal, values.spread(floors))
    return np.where(np.isnan(values.flat), estimates, values.flat)

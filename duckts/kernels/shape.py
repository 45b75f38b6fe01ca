"""The shape of a series' distribution."""

import numpy as np

from duckts.kernels.autocorrelation import Scores
from duckts.kernels.runtime import Each, Floats, Ragged, for_each_series, reassociating_kernel
from duckts.kernels.runtime.arrays import groups_of


def skewness_and_kurtosis(scores: Scores) -> tuple[Floats, Floats]:
    """By central moments that divide by n, so a normal kurtosis is 3. NaN for a constant series."""
    sums = np.empty((len(scores.values), 2))
    for_each_series(_sum_cubes_and_fourths, scores.scores, Each(sums))
    skewness, kurtosis = sums.T / np.where(scores.deviations > 0, scores.observed, np.nan)
    return skewness, kurtosis


@reassociating_kernel
def _sum_cubes_and_fourths(z: Floats, sums: Floats) -> None:
    cubes = fourths = 0.0
    for t in range(z.size):
        square = z[t] * z[t]
        cubes += square * z[t]
        fourths += square * square
    sums[0], sums[1] = cubes, fourths


def normal_quantile_plot(values: Ragged) -> tuple[Ragged, Floats, Floats]:
    """The sorted values, the normal quantile of each, and the line through the quartiles there."""
    from scipy.special import ndtri

    counts = values.observed()
    sample = Ragged.of(values.flat[~np.isnan(values.flat)], counts)
    theoretical, line = np.empty((2, len(sample.flat)))
    for series in groups_of(counts):  # series of one size share their quantiles, and sort as a matrix
        size = counts[series[0]]
        where = slice(None) if len(series) == len(counts) else sample.locate(series, 0, counts[series]).flat
        ordered = sample.flat[where].reshape(-1, size)
        ordered.sort()
        offset = 3 / 8 if size <= 10 else 1 / 2  # R's plotting positions
        quantiles = ndtri((np.arange(1, size + 1) - offset) / (size + 1 - 2 * offset))
        low, high = _sorted_quantile(ordered, 0.25) / 2, _sorted_quantile(ordered, 0.75) / 2
        sample.flat[where] = ordered.ravel()
        theoretical[where] = np.tile(quantiles, len(series))
        line[where] = (np.outer(high - low, quantiles / ndtri(0.75)) + (high + low)[:, None]).ravel()
    return sample, theoretical, line


def _sorted_quantile(ordered: Floats, probability: float) -> Floats:
    place = probability * (ordered.shape[1] - 1)
    below, above = ordered[:, int(place)], ordered[:, int(np.ceil(place))]
    return below + place % 1 * (above - below)

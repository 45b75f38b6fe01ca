"""Classical seasonal indices of a batch in which only some series need them."""

import numpy as np

from duckts.kernels.classical import classical_indices
from duckts.kernels.runtime import Bools, Each, Ragged, for_each_series


def seasonal_indices(y: Ragged, period: int, wanted: Bools, multiplicative: Bools) -> Ragged:
    """Each series' indices, from the season of its first value; a lone 0 where they are not wanted."""
    lengths = np.where(wanted, period, 1)
    indices = Ragged.of(np.zeros(lengths.sum()), lengths)
    if len(series := np.flatnonzero(wanted)):
        values, found = y.take(series), np.empty((len(series), period))
        for_each_series(classical_indices, values, Each(multiplicative[series]), values.blank(), Each(found))
        indices.flat[indices.spread(wanted)] = found.ravel()
    return indices

"""How a model's orders and the kernels' working memory are laid out."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from duckts.kernels.lanes import WIDTH, aligned_zeros
from duckts.kernels.optimiser import new_search
from duckts.kernels.runtime import Floats, Ints

# The entries of an `order`. Parameters come in this sequence too, with regressors before the constant.
AR, MA, SEASONAL_AR, SEASONAL_MA, CONSTANT, DIFFERENCES, SEASONAL_DIFFERENCES, PERIOD = range(8)
ORDER_SIZE = 8
FACTORS = 4  # the polynomials
CHOICES = 5  # what a search varies

# The slots of one block's `state`, each a column of lanes. Polynomials hold their leading 1.
PARAMETERS, AR_POLYNOMIAL, MA_POLYNOMIAL, CROSS, GAIN, AHEAD, MEMORY, TEMP_A, TEMP_B, TEMP_C = range(10)
_SLOTS = 10

PIECE = 256  # steps filtered at a time, so that memory does not grow with the series


class Room(NamedTuple):
    """Working memory for the largest model of a batch. A block is one set of lanes."""

    search: Floats
    state: Floats  # (block, slot, row, lane)
    covariance: Floats  # (block, row, column, lane), for the Kalman filter; its diffuse directions follow
    errors: Floats  # (block, step, lane)
    values: Floats  # (step, lane): a piece of the series and the lags before it


def lost_steps(orders: Ints) -> Ints:
    """How many values differencing uses up."""
    return orders[:, DIFFERENCES] + orders[:, PERIOD] * orders[:, SEASONAL_DIFFERENCES]


def state_sizes(orders: Ints) -> Ints:
    ar_lags = orders[:, AR] + orders[:, PERIOD] * orders[:, SEASONAL_AR]
    ma_lags = orders[:, MA] + orders[:, PERIOD] * orders[:, SEASONAL_MA]
    return np.maximum(ar_lags + lost_steps(orders), ma_lags + 1)


def new_room(orders: Ints, columns: int, kalman: bool, derivatives: bool = True) -> Room:
    size = int(state_sizes(orders).max()) + 1
    parameters = int(orders[:, :FACTORS].sum(axis=1).max()) + columns
    blocks = parameters // WIDTH + 1 if derivatives else 1
    covariance_rows = size + int(lost_steps(orders).max()) if kalman else 0
    return Room(
        new_search(parameters),
        aligned_zeros(blocks, _SLOTS, max(2 * size, parameters) + 1, WIDTH),
        aligned_zeros(blocks, covariance_rows, size, WIDTH),
        aligned_zeros(blocks, PIECE, WIDTH),
        aligned_zeros(PIECE + size, WIDTH),
    )

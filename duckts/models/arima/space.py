"""What is settled before any likelihood is computed: the differencing, and the bounds of the orders."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from duckts.kernels.arima.layout import (
    AR,
    CONSTANT,
    DIFFERENCES,
    FACTORS,
    MA,
    ORDER_SIZE,
    PERIOD,
    SEASONAL_AR,
    SEASONAL_DIFFERENCES,
    SEASONAL_MA,
    lost_steps,
    state_sizes,
)
from duckts.kernels.differencing import KPSS_AT_5_PERCENT, ndiffs, nsdiffs
from duckts.kernels.kpss import kpss_statistic
from duckts.kernels.least_squares import least_squares
from duckts.kernels.limits import MAX_ARIMA_WORK
from duckts.kernels.magnitude import ROUNDING
from duckts.kernels.runtime import Bools, Each, Ints, Ragged, Remarks, for_each_series, map_series
from duckts.kernels.seasons import fewest_in_a_season
from duckts.models.arima.regression import binary_units, is_differenced
from duckts.models.arima.specification import Specification
from duckts.models.contract import History

FEW_VALUES = 10  # below this, AICc's correction outweighs any evidence for a mean
_FEW_FOR_KPSS = 12
_FILTER_RUNS = 50  # about what estimating costs, where gaps call for the Kalman filter


@dataclass(frozen=True)
class Space:
    """Each series' smallest and largest order."""

    low: Ints
    high: Ints

    def take(self, series: Ints) -> Space:
        return Space(self.low[series], self.high[series])

    def given_columns(self, kept: Bools) -> Space:
        """A dropped drift is ruled out. A mean is ruled in if it may stand for a dropped regressor."""
        low, high = self.low.copy(), self.high.copy()
        high[:, CONSTANT] &= kept[:, -1]
        low[:, CONSTANT] |= ~kept[:, :-1].all(axis=1) & ~is_differenced(low)
        low[:, CONSTANT] &= high[:, CONSTANT]
        return Space(low, high)


def plan_space(specification: Specification, history: History, period: int, remarks: Remarks) -> Space:
    """The orders to estimate. Series that none of them suits are failed."""
    space = _bounds(specification, history, period, remarks)
    estimated = 0 if specification.automatic else space.low[:, : CONSTANT + 1].sum(axis=1)
    _refuse_unfit(history.y, space.low, lost_steps(space.low) + estimated + 1, _FILTER_RUNS, remarks)
    return space


def plan_restored(specification: Specification, history: History, period: int, remarks: Remarks) -> Ints:
    """The orders of a stored fit. Series that it cannot be applied to are failed."""
    orders = _bounds(specification, history, period, remarks).low
    _refuse_unfit(history.y, orders, lost_steps(orders), 1, remarks)
    return orders


def _bounds(specification: Specification, history: History, period: int, remarks: Remarks) -> Space:
    y, observed = history.y, history.y.observed()
    low, high = np.zeros((2, len(y), ORDER_SIZE), np.int64)
    low[:, :FACTORS], high[:, :FACTORS] = np.transpose(specification.arma_spans)
    periods = np.full(len(y), period)
    if specification.automatic and period > 1:
        short = observed <= 2 * period
        remarks.note(short, f"too short for a season of {period}, so the model is not seasonal")
        periods[short] = 1
    low[:, PERIOD] = periods
    _choose_differences(specification, history, period, low, remarks)
    high[:, DIFFERENCES:] = low[:, DIFFERENCES:]

    differences = low[:, DIFFERENCES] + low[:, SEASONAL_DIFFERENCES]
    if specification.constant is not None:
        low[:, CONSTANT] = high[:, CONSTANT] = specification.constant
    elif specification.automatic:
        high[:, CONSTANT] = differences <= 1
        low[:, CONSTANT] = (differences == 0) & (history.zero_is_arbitrary | (observed < FEW_VALUES))
    else:
        low[:, CONSTANT] = high[:, CONSTANT] = differences == 0

    if specification.automatic:
        seasonal = [SEASONAL_AR, SEASONAL_MA]
        high[:, seasonal] = np.minimum(
            high[:, seasonal], ((observed // (3 * periods)) * (periods > 1))[:, None]
        )
        high[:, [AR, MA]] = np.minimum(high[:, [AR, MA]], observed[:, None] // 3)
    return Space(low, high)


def _choose_differences(
    specification: Specification, history: History, period: int, orders: Ints, remarks: Remarks
) -> None:
    """D by the season's strength, then d by KPSS, both on what the regressors leave unexplained."""
    (least, most), (seasonal_least, seasonal_most) = specification.d, specification.seasonal_d
    y, periods = history.y, orders[:, PERIOD].copy()
    if history.regressor_names and (least < most or seasonal_least < seasonal_most):
        y = _unexplained(history)
    seasonal = np.full(len(y), seasonal_least)
    if period > 1 and seasonal_least < seasonal_most:
        wanted = map_series(nsdiffs, y, Each(periods), seasonal_most).astype(np.int64)
        coverage = fewest_in_a_season(y, period)
        remarks.note(coverage < wanted, "some steps of the season have no values, so it is not differenced")
        seasonal = np.maximum(np.minimum(wanted, coverage), seasonal)
    orders[:, SEASONAL_DIFFERENCES], orders[:, DIFFERENCES] = seasonal, least
    if least < most:
        wanted = map_series(ndiffs, y, Each(periods), Each(seasonal), most).astype(np.int64)
        wanted = np.maximum(wanted, _wanders_plainly(y) & (seasonal == 0))
        spare = y.observed() - periods * seasonal - len(history.regressor_names) - 2
        orders[:, DIFFERENCES] = np.maximum(np.minimum(wanted, spare), least)


def _unexplained(history: History) -> Ragged:
    y, width = history.y, len(history.regressor_names) + 1
    design = np.column_stack([np.ones(len(y.flat)), history.regressors.flat])
    coefficients, inverse = np.empty((len(y), width)), np.empty((len(y), width, width))
    for_each_series(least_squares, y.like(design), y, Each(coefficients), Each(inverse))
    residuals = y.like(y.flat - np.einsum("ij,ij->i", design, y.spread(coefficients)))
    # An exact fit leaves rounding, in which the tests would find patterns.
    real = y.reduce(np.fmax, np.abs(residuals.flat)) > 100 * ROUNDING * binary_units(y)
    return y.like(residuals.flat * y.spread(real))


def _wanders_plainly(y: Ragged) -> Bools:
    """Under 12 values, KPSS at its usual lags accepts even a straight line. Without lags it can tell."""
    wanders = np.zeros(len(y), bool)
    if len(short := np.flatnonzero(y.observed() < _FEW_FOR_KPSS)):
        wanders[short] = map_series(kpss_statistic, y.take(short), False, 0) > KPSS_AT_5_PERCENT
    return wanders


def _refuse_unfit(y: Ragged, low: Ints, needed: Ints, runs_with_gaps: int, remarks: Remarks) -> None:
    observed = y.observed()
    remarks.fail(
        observed < needed,
        lambda i: f"this arima needs at least {needed[i]} values and has {observed[i]}; use lower orders",
    )
    if low[:, SEASONAL_DIFFERENCES].any():
        remarks.fail(
            fewest_in_a_season(y, int(low[:, PERIOD].max())) < low[:, SEASONAL_DIFFERENCES],
            "some steps of the season have too few values for seasonal differencing; use D = 0, or fill",
        )
    work = y.lengths * state_sizes(low) ** 2.0 * np.where(observed < y.lengths, runs_with_gaps, 1)
    remarks.fail(
        work > MAX_ARIMA_WORK,
        "the series is too long for an arima that reaches so far back; shorten it, fill its gaps, "
        "or carry the season by tslm(fourier(K), errors = arima)",
    )

"""`ts_fit` and `ts_fit_arima`: what was fitted, and how well."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from duckts.functions.declaration import Shape, series_function
from duckts.functions.forecasting.fitting import BatchFit, Fitter
from duckts.functions.forecasting.options import (
    MODEL_COLUMN,
    REGRESSOR_FILL,
    REGRESSORS,
    check_family,
    check_models,
    model_option,
)
from duckts.functions.results import DOUBLE, INTEGER, TEXT, Column, Columns, ColumnType, ListOf, Lists
from duckts.kernels.runtime import Floats, Texts
from duckts.models.contract import Report
from duckts.models.frozen import freeze
from duckts.series.batch import Batch

FIT_COLUMNS: dict[str, ColumnType] = {
    **dict.fromkeys(("model", "selected", "frozen"), TEXT),
    "period": DOUBLE,
    "n": INTEGER,
    "coefficients": ListOf(
        {"term": TEXT, **dict.fromkeys(("estimate", "std_error", "statistic", "p_value"), DOUBLE)}
    ),
    **dict.fromkeys(("sigma2", "log_lik", "aic", "aicc", "bic"), DOUBLE),
}
_ORDERS = ("p", "d", "q", "seasonal_p", "seasonal_d", "seasonal_q")
_ROOTS = ("ar_roots", "ma_roots")


@series_function(
    shape=Shape.ONE,
    options=[model_option("auto"), REGRESSORS, REGRESSOR_FILL, MODEL_COLUMN],
    columns=FIT_COLUMNS,
    example="FROM ts_fit('sales', 'month', 'revenue', key := ['store', 'item'], model := 'log(drift)')",
    check=check_models,
    fans_out="model",
)
def ts_fit(
    batch: Batch, *, model: str, regressor_fill: float | str | None, model_column: Texts | None
) -> Columns:
    """Fit a model to each series, and report its coefficients and information criteria.

    `selected` names what was fitted, and `frozen` holds it with its estimates; either can be passed back
    as `model`. `n` counts the terms of the likelihood, so not the gaps. Under a wrapper such as `log`,
    the figures are those of the inner model, on its scale. A figure that a model lacks is NULL.
    """
    return describe(Fitter(batch, model, regressor_fill, model_column))[0]


@series_function(
    shape=Shape.ONE,
    options=[model_option("arima"), REGRESSORS, REGRESSOR_FILL, MODEL_COLUMN],
    columns={
        **FIT_COLUMNS,
        **dict.fromkeys(_ORDERS, INTEGER),
        **dict.fromkeys(_ROOTS, ListOf(dict.fromkeys(("re", "im", "modulus"), DOUBLE))),
    },
    example="FROM ts_fit_arima('sales', 'month', 'revenue', key := ['store', 'item'])",
    check=check_family("arima"),
    fans_out="model",
)
def ts_fit_arima(
    batch: Batch, *, model: str, regressor_fill: float | str | None, model_column: Texts | None
) -> Columns:
    """Fit an ARIMA model to each series: the columns of `ts_fit`, with its orders and roots.

    The model is stationary and invertible where every root has a modulus above 1. The likelihood is
    exact, and skips a gap without interpolating.
    """
    columns, report = describe(Fitter(batch, model, regressor_fill, model_column, "arima"))
    orders = {name: report.details.get(name) for name in _ORDERS}
    return {**columns, **orders, **{name: _roots(report.details.get(name)) for name in _ROOTS}}


def describe(fitter: Fitter) -> tuple[dict[str, Column], Report]:
    """The columns of `ts_fit`, and the report behind them."""
    fit, remarks = fitter.fit_batch(), fitter.batch.remarks
    report = fit.report()
    n, k = report.n, report.parameters
    remarks.note(report.log_lik == np.inf, "the model fits exactly, so the likelihood has no maximum")
    remarks.note(np.isinf(report.sigma2), "sigma2 is too large for a DOUBLE")
    log_lik = finite(report.log_lik)
    aic = 2 * k - 2 * log_lik
    remarks.note(np.isfinite(aic) & (n <= k + 1), "there are too few values for aicc")
    remarks.note(n < 1, "there are too few values for a likelihood")
    _explain_standard_errors(fitter, report)
    columns: dict[str, Column] = {
        "selected": fit.selected(),
        "frozen": _frozen(fitter, fit),
        "period": report.period,
        "n": n,
        "coefficients": _coefficients(report),
        "sigma2": finite(report.sigma2),
        "log_lik": log_lik,
        "aic": aic,
        "aicc": aic + 2 * k * (k + 1) / np.where(n > k + 1, n - k - 1, np.nan),
        "bic": aic + k * (np.log(n) - 2),
    }
    return columns, report


def _explain_standard_errors(fitter: Fitter, report: Report) -> None:
    """Say why they are lacking, in a family that has them."""
    lacking = np.zeros(len(report.n), bool)
    for coefficient in report.coefficients:
        lacking |= np.isfinite(coefficient.estimate) & np.isnan(coefficient.std_error)
    lacking &= np.isfinite(report.residual_df + report.log_lik)
    fitter.batch.remarks.note(lacking & fitter.is_frozen, "a frozen arima fit keeps no standard errors")
    fitter.batch.remarks.note(
        lacking & ~fitter.is_frozen,
        "the likelihood is flat along some coefficients, so they have no std_error; try lower orders",
    )


def finite(values: Floats) -> Floats:
    return np.where(np.isinf(values), np.nan, values)


def _frozen(fitter: Fitter, fit: BatchFit) -> Texts:
    grid, texts = fitter.batch.grid, np.empty(len(fitter.batch), object)
    for series, part in fit.routes:
        origins = grid.take(series).time_texts(fitter.whole.starts[series] - part.history.elapsed)
        texts[series] = freeze(part, grid.step_text, origins)
    return texts


def _coefficients(report: Report) -> Lists:
    from scipy.special import stdtr

    size = len(report.n)
    estimates = np.array([c.estimate for c in report.coefficients]).reshape(-1, size).T
    std_errors = np.array([c.std_error for c in report.coefficients]).reshape(-1, size).T
    present = ~np.isnan(estimates)
    series, term = np.nonzero(present)
    statistic = finite(estimates[present] / std_errors[present])
    items = {
        "term": np.array([c.term for c in report.coefficients], object)[term],
        "estimate": finite(estimates[present]),
        "std_error": finite(std_errors[present]),
        "statistic": statistic,
        "p_value": 2 * stdtr(report.residual_df[series], -np.abs(statistic)),
    }
    return Lists(present.sum(axis=1), items)


def _roots(padded: NDArray[Any] | None) -> Lists | None:
    if padded is None:
        return None
    present = np.isfinite(padded)
    roots = padded[present]
    return Lists(
        present.sum(axis=1), {"re": roots.real.copy(), "im": roots.imag.copy(), "modulus": np.abs(roots)}
    )

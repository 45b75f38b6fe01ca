"""`ts_fit_lm` and `ts_breusch_godfrey`: the report of a regression, and a test of its residuals."""

from __future__ import annotations

from typing import Any

import numpy as np

from duckts.functions.declaration import Shape, series_function
from duckts.functions.forecasting.fit import FIT_COLUMNS, describe, finite
from duckts.functions.forecasting.fitting import Fitter
from duckts.functions.forecasting.options import (
    MODEL_COLUMN,
    REGRESSOR_FILL,
    REGRESSORS,
    ModelText,
    check_family,
    model_option,
)
from duckts.functions.options import Option, Whole
from duckts.functions.portmanteau import portmanteau_lags
from duckts.functions.results import DOUBLE, INTEGER, TEXT, Columns, ListOf, Lists
from duckts.kernels.error_sizes import root_mean_square
from duckts.kernels.limits import MAX_TERMS
from duckts.kernels.magnitude import ROUNDING, magnitude
from duckts.kernels.runtime import Texts, map_series
from duckts.kernels.runtime.arrays import groups_of
from duckts.models.contract import Report
from duckts.models.registry import importing_models, read_model
from duckts.series.batch import Batch

_FIGURES = ("r2", "adj_r2", "f_statistic", "cv", "durbin_watson")


@series_function(
    shape=Shape.ONE,
    options=[model_option("tslm(trend)"), REGRESSORS, REGRESSOR_FILL, MODEL_COLUMN],
    columns={
        **FIT_COLUMNS,
        **dict.fromkeys(("r2", "adj_r2", "f_statistic", "f_p_value", "cv"), DOUBLE),
        "vif": ListOf({"term": TEXT, "vif": DOUBLE}),
        "durbin_watson": DOUBLE,
    },
    example="FROM ts_fit_lm('sales', 'month', 'revenue', key := ['store', 'item'], "
    "model := 'tslm(trend + season)')",
    check=check_family("tslm"),
    fans_out="model",
)
def ts_fit_lm(
    batch: Batch, *, model: str, regressor_fill: float | str | None, model_column: Texts | None
) -> Columns:
    """Regress each series on time terms and regressors: the columns of `ts_fit`, with a regression's own.

    `cv` is the mean squared leave-one-out error, and `vif` lists each term's variance inflation factor.
    A constant or collinear term is dropped, and `note` names it. Gaps are left out of the fit, while the
    trend counts on through them.
    """
    from scipy.special import fdtrc

    columns, report = describe(Fitter(batch, model, regressor_fill, model_column, "tslm"))
    figures = {name: report.details.get(name, np.full(len(batch), np.nan)) for name in _FIGURES}
    slopes = report.parameters - 2  # all but the intercept and the variance
    batch.remarks.note(
        ~np.isfinite(figures["r2"]), "the series is constant, so there is no variance to explain"
    )
    batch.remarks.note(slopes == 0, "there is no term beside the intercept for an F test")
    batch.remarks.note(np.isnan(figures["cv"]), "one value alone decides a coefficient, so there is no cv")
    return {
        **columns,
        **{name: finite(figure) for name, figure in figures.items()},
        "f_p_value": fdtrc(slopes, report.n - slopes - 1, np.maximum(figures["f_statistic"], 0)),
        "vif": _inflation(report),
    }


def _inflation(report: Report) -> Lists:
    slopes = [c for c in report.coefficients if c.vif is not None]
    factors = np.array([c.vif for c in slopes]).reshape(-1, len(report.n)).T
    present = np.isfinite(factors)
    terms = np.array([c.term for c in slopes], object)[np.nonzero(present)[1]]
    return Lists(present.sum(axis=1), {"term": terms, "vif": factors[present]})


def _check_test(*, model: str, **options: Any) -> None:
    check_family("tslm")(model=[model], **options)


@series_function(
    shape=Shape.ONE,
    options=[
        Option("model", ModelText(), "the regression whose residuals are tested", "tslm(trend)"),
        REGRESSORS,
        Option(
            "lags",
            Whole(1, MAX_TERMS),
            "the highest lag tested; by default 10, or two seasons, but at most n/5",
        ),
        REGRESSOR_FILL,
    ],
    columns={"statistic": DOUBLE, "df": INTEGER, "p_value": DOUBLE},
    example="FROM ts_breusch_godfrey('sales', 'month', 'revenue', key := ['store', 'item'], "
    "model := 'tslm(trend + season)')",
    check=_check_test,
)
def ts_breusch_godfrey(
    batch: Batch, *, model: str, lags: int | None, regressor_fill: float | str | None
) -> Columns:
    """Test a regression's residuals for autocorrelation; a small p-value says that there is some.

    The statistic is n R² of the residuals regressed on the model's terms and on their own lags. A lagged
    residual in a gap counts as 0, as one before the start does.
    """
    from scipy.special import chdtrc

    with importing_models:
        from duckts.models.tslm.breusch_godfrey import breusch_godfrey

    fit = Fitter(batch, model, regressor_fill, None, "tslm").fit_batch()
    y, remarks = fit.history.y, batch.remarks
    residuals = y.like(fit.innovations())
    n = residuals.observed()
    orders = np.full(len(batch), lags) if lags else np.minimum(portmanteau_lags(n, batch.period), MAX_TERMS)
    needed = fit.report().parameters + orders
    remarks.fail(
        n < needed,
        lambda i: f"the test needs {needed[i]:.0f} values but the series has {n[i]}; use fewer lags or terms",
    )
    remarks.fail(
        map_series(root_mean_square, y.like(y.flat - fit.fitted())) <= ROUNDING * map_series(magnitude, y),
        "the regression fits exactly, so there are no residuals to test",
    )
    statistic = np.full(len(batch), np.nan)
    for series, part in fit.routes:
        sound = np.flatnonzero(~remarks.failed[series])
        history = part.history.with_values(residuals.take(series).flat)
        for group in groups_of(orders[series[sound]]):
            chosen = sound[group]
            regression = read_model(part.selected()[chosen[0]]).core
            order = int(orders[series[chosen[0]]])
            statistic[series[chosen]] = breusch_godfrey(regression, history.take(chosen), order)
    return {"statistic": statistic, "df": orders, "p_value": chdtrc(orders, statistic)}

"""SEATS over a batch: shares out each model's autoregressive roots, and extracts the components."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from duckts.kernels.arima.layout import AR, SEASONAL_AR, SEASONAL_DIFFERENCES, lost_steps
from duckts.kernels.runtime import Each, Floats, Ints, Ragged, map_series
from duckts.kernels.seats.extraction import REMAINDER, SEASONAL, TREND, extract_components
from duckts.models.adjustment.polynomials import lag_polynomial, model_polynomials, product, unit_root_factors
from duckts.models.arima.coefficients import roots, to_coefficients
from duckts.models.arima.fit import ArimaFit
from duckts.models.arima.regression import is_differenced

# As in the Census program, a root is the remainder's unless it is slow to fade and near a seasonal frequency
# or 0.
_LEAST_MODULUS = 0.5
_SEASONAL_DEGREES = 2.0
_NEGLIGIBLE_NOISE = 1e-6


def seats(fit: ArimaFit, period: int) -> tuple[Floats, Floats]:
    """The trend and the seasonal of the fit's history, which has no gaps."""
    y, remarks = fit.history.y, fit.remarks
    reach = lost_steps(fit.orders) + fit.orders[:, AR] + period * fit.orders[:, SEASONAL_AR]
    remarks.fail(y.lengths <= reach, "too short for the model's autoregression; use lower orders")
    orders = fit.orders * ~remarks.failed[:, None]
    constant = y.spread(fit.level) * np.where(y.spread(is_differenced(orders)), y.positions(), 1.0)
    centred = y.like(y.flat - constant)

    inverse_roots = np.nan_to_num(1 / roots(orders, to_coefficients(orders, fit.reflections), AR))
    owners, *other_owners = _allocations(inverse_roots, period)
    trend, seasonal, lacking = _extract(centred, orders, fit.reflections, period, inverse_roots, owners)

    inadmissible = lacking > _NEGLIGIBLE_NOISE
    remarks.note(
        inadmissible, "the model has no admissible decomposition, so the nearest that has one was used"
    )
    for other in other_owners:
        if len(series := np.flatnonzero(inadmissible & (other != owners).any(axis=1))):
            part, model = centred.take(series), (orders[series], fit.reflections[series], period)
            other_trend, other_seasonal, other_lacking = _extract(
                part, *model, inverse_roots[series], other[series]
            )
            nearer = part.spread(other_lacking < lacking[series])
            where = y.locate(series, 0, part.lengths).flat[nearer]
            trend[where], seasonal[where] = other_trend[nearer], other_seasonal[nearer]
            lacking[series] = np.fmin(lacking[series], other_lacking)
    remarks.fail(~np.isfinite(lacking), "the model's components cannot be told apart; use lower AR orders")
    remarks.note(
        (orders[:, SEASONAL_DIFFERENCES] == 0) & ~(owners == SEASONAL).any(axis=1),
        "the model has no seasonal component, so nothing was removed",
    )
    return trend + constant, seasonal


def _allocations(inverse_roots: NDArray[np.complex128], period: int) -> tuple[Ints, Ints, Ints]:
    """Each root's component by the Census rule, then by two rules that often need less noise added.

    One gives the trend every root that is slower than the season, and the other gives it none.
    """
    degrees, spacing = np.abs(np.angle(inverse_roots, deg=True)), 360 / period
    harmonics = np.round(degrees / spacing)
    near = np.abs(degrees - harmonics * spacing) < _SEASONAL_DEGREES
    lasting = np.abs(inverse_roots) > _LEAST_MODULUS
    census = np.where(near & lasting, np.where(harmonics == 0, TREND, SEASONAL), REMAINDER)
    slow = (census == REMAINDER) & (degrees < spacing) & (inverse_roots != 0)
    return census, np.where(slow, TREND, census), np.where(census == TREND, REMAINDER, census)


def _extract(
    y: Ragged,
    orders: Ints,
    reflections: Floats,
    period: int,
    inverse_roots: NDArray[np.complex128],
    owners: Ints,
) -> tuple[Floats, Floats, Floats]:
    """The trend, the seasonal, and the white noise that each model lacked."""
    of_trend, of_seasonal = (
        product(unit_roots, _with_roots(inverse_roots * (owners == owner)))
        for owner, unit_roots in zip((TREND, SEASONAL), unit_root_factors(orders, period), strict=True)
    )
    of_remainder = _with_roots(inverse_roots * (owners == REMAINDER))
    factors = (
        of_trend,
        of_seasonal,
        of_remainder,
        product(of_remainder, of_seasonal),
        product(of_remainder, of_trend),
    )
    shares = np.zeros((len(y), len(factors), max(factor.shape[1] for factor in factors)))
    for row, factor in enumerate(factors):
        shares[:, row, : factor.shape[1]] = factor
    trend, seasonal = map(y.like, np.zeros((2, len(y.flat))))
    polynomials = map(Each, (*model_polynomials(orders, reflections, period), shares))
    lacking = map_series(extract_components, y, *polynomials, trend, seasonal)
    return trend.flat, seasonal.flat, lacking


def _with_roots(inverse_roots: NDArray[np.complex128]) -> Floats:
    polynomial = np.ones((len(inverse_roots), 1), np.complex128)
    for column in inverse_roots.T[inverse_roots.any(axis=0)]:
        polynomial = product(lag_polynomial(-column[:, None]), polynomial)
    return polynomial.real

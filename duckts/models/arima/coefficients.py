"""Between reflection coefficients and the coefficients that users read, over a batch.

Rows hold a model's four polynomials one after another, as its order counts them, and may run on.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from duckts.kernels.arima.layout import FACTORS, PERIOD
from duckts.kernels.polynomials import polynomial_roots
from duckts.kernels.runtime import Bools, Floats, Ints, Ragged

FACTOR_NAMES = ("ar", "ma", "sar", "sma")
SIGNS = (-1.0, 1.0, -1.0, 1.0)  # a polynomial is 1 - Σ ar Bⁱ, or 1 + Σ ma Bⁱ


def to_coefficients(orders: Ints, reflections: Floats) -> Floats:
    return _by_factor(orders, reflections, lambda terms, sign: sign * _step_up(terms))


def to_reflections(orders: Ints, coefficients: Floats) -> Floats:
    return _by_factor(orders, coefficients, lambda terms, sign: _step_down(sign * terms))


def factor_terms(orders: Ints, rows: Floats, factor: int, padding: float = 0.0) -> Floats:
    """One polynomial's share of each row."""
    present, places = _places(orders, factor)
    terms = np.full(present.shape, padding)
    terms[present] = rows[places]
    return terms


def roots(orders: Ints, coefficients: Floats, side: int) -> NDArray[np.complex128]:
    """Of the whole AR or MA polynomial, nearest to 0 first and padded with NaN."""
    ordinary, seasonal = (
        polynomial_roots(SIGNS[side] * factor_terms(orders, coefficients, factor))
        for factor in (side, side + 2)
    )
    # A root of the seasonal factor, which is a polynomial in B^period, stands for `period` roots in B.
    copies = Ragged.empty(seasonal.spread(orders[:, PERIOD]))
    powers, turns, periods = copies.spread(seasonal.flat), copies.positions(), copies.spread(copies.lengths)
    powers += 0j  # a real root's angle must not hang on the sign of its zero
    turned = np.abs(powers) ** (1 / periods) * np.exp(1j * (np.angle(powers) + 2 * np.pi * turns) / periods)
    turned.imag[np.abs(turned.imag) < 1e-14 * np.abs(turned.real)] = 0.0

    counts = ordinary.lengths + seasonal.lengths * orders[:, PERIOD]
    places = np.arange(counts.max())
    is_ordinary = places < ordinary.lengths[:, None]
    found = np.full(is_ordinary.shape, np.nan, np.complex128)
    found[is_ordinary], found[~is_ordinary & (places < counts[:, None])] = ordinary.flat, turned
    return np.take_along_axis(found, np.argsort(np.abs(found).round(12), kind="stable"), axis=1)


def _places(orders: Ints, factor: int) -> tuple[Bools, tuple[Ints, Ints]]:
    present = np.arange(orders[:, factor].max()) < orders[:, [factor]]
    series, term = np.nonzero(present)
    return present, (series, orders[:, :factor].sum(axis=1)[series] + term)


def _by_factor(orders: Ints, rows: Floats, convert: Callable[[Floats, float], Floats]) -> Floats:
    converted = rows.copy()
    for factor in range(FACTORS):
        present, places = _places(orders, factor)
        converted[places] = convert(factor_terms(orders, rows, factor), SIGNS[factor])[present]
    return converted


def _step_up(terms: Floats) -> Floats:
    for degree in range(1, terms.shape[1]):
        terms[:, :degree] += terms[:, [degree]] * terms[:, degree - 1 :: -1]
    return terms


def _step_down(terms: Floats) -> Floats:
    for degree in range(terms.shape[1] - 1, 0, -1):
        last = terms[:, [degree]]
        terms[:, :degree] = (terms[:, :degree] - last * terms[:, degree - 1 :: -1]) / (1 - last * last)
    return terms

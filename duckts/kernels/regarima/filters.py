"""Lag polynomials and their spectra.

A polynomial is its coefficients from the power 0 up, so an autoregression is 1, -ar1, -ar2, ...
A spectrum c stands for c[0] + 2 Σ c[k] cos kω: the autocovariances of a moving average.
"""

import numpy as np

from duckts.kernels.runtime import Floats, inlined, kernel, lean_kernel, reassociating_kernel


@kernel
def trimmed(padded: Floats) -> Floats:
    size = padded.size
    while size > 1 and padded[size - 1] == 0:
        size -= 1
    return padded[:size]


@kernel
def spectrum_of(polynomial: Floats) -> Floats:
    spectrum = np.zeros(polynomial.size)
    for lag in range(polynomial.size):
        for i in range(polynomial.size - lag):
            spectrum[lag] += polynomial[i] * polynomial[i + lag]
    return spectrum


@inlined
def at_lag(spectrum: Floats, lag: int) -> float:
    return spectrum[abs(lag)] if abs(lag) < spectrum.size else 0.0


@kernel
def spectrum_product(a: Floats, b: Floats) -> Floats:
    product = np.zeros(a.size + b.size - 1)
    for lag in range(product.size):
        for i in range(1 - a.size, a.size):
            product[lag] += a[abs(i)] * at_lag(b, lag - i)
    return product


@kernel
def spectrum_sum(a: Floats, weight: float, b: Floats) -> Floats:
    """a + weight × b."""
    total = np.zeros(max(a.size, b.size))
    for lag in range(total.size):
        total[lag] = at_lag(a, lag) + weight * at_lag(b, lag)
    return total


@reassociating_kernel
def add_multiple(total: Floats, weight: float, x: Floats) -> None:
    """Over the length of the shorter."""
    for t in range(min(total.size, x.size)):
        total[t] += weight * x[t]


@kernel
def filtered(polynomial: Floats, y: Floats) -> Floats:
    """The polynomial applied to `y`, which loses as many values at its start as the degree."""
    degree = polynomial.size - 1
    result = np.zeros(y.size - degree)
    for lag in range(degree + 1):
        if polynomial[lag] != 0:
            add_multiple(result, polynomial[lag], y[degree - lag :])
    return result


@kernel
def spread_back(polynomial: Floats, x: Floats) -> Floats:
    """The transpose of `filtered`."""
    degree = polynomial.size - 1
    result = np.zeros(x.size + degree)
    for lag in range(degree + 1):
        if polynomial[lag] != 0:
            add_multiple(result[degree - lag :], polynomial[lag], x)
    return result


@lean_kernel
def divide_backward(x: Floats, polynomial: Floats) -> None:
    """Undo the polynomial in the forward shift, where `x` is zero past its end."""
    for t in range(x.size - 1, -1, -1):
        for lag in range(1, min(polynomial.size, x.size - t)):
            x[t] -= polynomial[lag] * x[t + lag]

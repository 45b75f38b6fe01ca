"""Lag polynomials. Signs are R's: y[t] = Σ ar[i] y[t - 1 - i] + e[t] + Σ ma[i] e[t - 1 - i]."""

import numpy as np

from duckts.kernels.runtime import Floats, Ragged, lean_kernel
from duckts.kernels.runtime.arrays import groups_of


@lean_kernel
def psi_weights(ar: Floats, ma: Floats, psi: Floats) -> None:
    """Fill `psi` with the response to a unit shock, from psi[0] = 1."""
    for k in range(psi.size):
        weight = 1.0 if k == 0 else ma[k - 1] if k <= ma.size else 0.0
        for i in range(min(k, ar.size)):
            weight += ar[i] * psi[k - 1 - i]
        psi[k] = weight


def polynomial_roots(coefficients: Floats) -> Ragged:
    """The complex roots of 1 + c[0] z + c[1] z² + ... for each row c, nearest to 0 first.

    Pass `-ar` or `ma`. Rows may be padded with zeros. A row that is not finite has no roots.
    """
    powers = np.arange(1, coefficients.shape[1] + 1)
    degrees = np.max((coefficients != 0) * powers, axis=1, initial=0) * np.isfinite(coefficients).all(axis=1)
    roots = Ragged.empty(degrees, dtype=np.complex128)
    for rows in groups_of(degrees):
        if degree := degrees[rows[0]]:
            # The reversed polynomial is monic, so its companion matrix needs no division.
            companions = np.tile(np.eye(degree, k=-1), (len(rows), 1, 1))
            companions[:, 0] = -coefficients[rows, :degree]
            with np.errstate(all="ignore"):
                found = 1 / np.linalg.eigvals(companions)
            ordered = np.take_along_axis(found, np.lexsort((-found.imag, np.abs(found))), axis=1)
            roots.flat[roots.locate(rows, 0, degrees[rows]).flat] = ordered.ravel()
    return roots


def arma_autocorrelations(ar: Floats, ma: Floats, lags: int) -> Floats:
    """Those of a stationary process, from lag 1."""
    size = max(ar.size, ma.size) + 1
    psi = np.empty(ma.size + 1)
    psi_weights(ar, ma, psi)
    # For each k: γ[k] - Σ ar[i] γ[|k - 1 - i|] = Σ θ[k + j] psi[j], where θ is 1 and then ma.
    system, rows = np.eye(size), np.arange(size)[:, None]
    np.subtract.at(system, (rows, np.abs(rows - 1 - np.arange(ar.size))), ar)
    shocks = np.correlate(np.r_[1, ma, np.zeros(size - 1)], psi)
    covariances = np.linalg.lstsq(system, shocks, rcond=0)[0]
    # Later lags follow the AR recursion, as the psi weights of a process with these first ones do.
    numerator = np.convolve(np.r_[1, -ar], covariances / covariances[0])[1:size]
    acf = np.empty(lags + 1)
    psi_weights(ar, numerator, acf)
    return acf[1:]

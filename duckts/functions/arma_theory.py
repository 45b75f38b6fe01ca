"""What an ARMA process with given coefficients looks like."""

from __future__ import annotations

import numpy as np

from duckts.functions.declaration import table_function
from duckts.functions.options import Number, Option, Several, Whole
from duckts.functions.results import DOUBLE, INTEGER, TEXT, Columns
from duckts.kernels.autocorrelation import durbin_levinson
from duckts.kernels.limits import MAX_ARMA_COEFFICIENTS, MAX_PACF_LAGS
from duckts.kernels.polynomials import arma_autocorrelations, polynomial_roots, psi_weights
from duckts.kernels.runtime import CallError

_COEFFICIENTS = Several(Number(at_least=-1e12, at_most=1e12), most=MAX_ARMA_COEFFICIENTS, least=0)
_AR = Option("ar", _COEFFICIENTS, "The weights of past values, from lag 1.", default=())
_MA = Option("ma", _COEFFICIENTS, "The weights of past shocks, from lag 1, with a plus sign.", default=())
_UNIT_CIRCLE = 1 + 1e-9  # a unit root is found only to rounding


@table_function(
    options=[_AR, _MA, Option("lags", Whole(1, MAX_PACF_LAGS), "The largest lag.", default=12)],
    columns={"lag": INTEGER, "acf": DOUBLE, "pacf": DOUBLE, "psi": DOUBLE},
    example="FROM ts_arma_acf(ar := [0.6], ma := [0.4], lags := 12)",
)
def ts_arma_acf(ar: tuple[float, ...], ma: tuple[float, ...], lags: int) -> Columns:
    """The autocorrelations of a stationary ARMA process, to hold against a series' own.

    `psi` is what remains of a unit shock after each lag.
    """
    ar_weights, ma_weights = np.array(ar, float), np.array(ma, float)
    if (np.abs(polynomial_roots(-ar_weights[None]).flat) <= _UNIT_CIRCLE).any():
        raise CallError("ar must be stationary, with every modulus that ts_arma_roots shows above 1")
    acf = arma_autocorrelations(ar_weights, ma_weights, lags)
    pacf, psi = np.empty(lags), np.empty(lags + 1)
    durbin_levinson(acf, pacf)
    if np.isnan(pacf).any():
        raise CallError("ar and ma must have roots further from modulus 1 for this many lags to be computed")
    psi_weights(ar_weights, ma_weights, psi)
    return {"lag": np.arange(1, lags + 1), "acf": acf, "pacf": pacf, "psi": psi[1:]}


@table_function(
    options=[_AR, _MA],
    columns={"part": TEXT, "re": DOUBLE, "im": DOUBLE, "modulus": DOUBLE},
    example="FROM ts_arma_roots(ar := [1, -0.5], ma := [0.4])",
)
def ts_arma_roots(ar: tuple[float, ...], ma: tuple[float, ...]) -> Columns:
    """The roots of an ARMA process's two polynomials; `part` is 'ar' or 'ma'.

    The process is stationary if every AR modulus is above 1, and invertible if every MA one is.
    A root that the two parts share cancels.
    """
    ar_roots = polynomial_roots(-np.array([ar], float)).flat
    ma_roots = polynomial_roots(np.array([ma], float)).flat
    roots = np.concatenate([ar_roots, ma_roots])
    parts = np.array(["ar"] * len(ar_roots) + ["ma"] * len(ma_roots), object)
    return {"part": parts, "re": roots.real + 0.0, "im": roots.imag + 0.0, "modulus": np.abs(roots)}

"""Regression with seasonal ARIMA errors, by exact maximum likelihood."""

from duckts.models.arima.model import Arima
from duckts.models.arima.specification import read_specification
from duckts.models.contract import Model
from duckts.models.notation import Call


def build(call: Call) -> Model:
    return Arima(read_specification(call), adds_fourier_terms=True)


def build_errors(call: Call) -> Model:
    """The model of a regression's errors, which leaves long seasons to that regression."""
    return Arima(read_specification(call), adds_fourier_terms=False)

"""The default model."""

from duckts.models.contract import Model
from duckts.models.notation import Call
from duckts.models.registry import read_model


def build(call: Call) -> Model:
    call.allow()
    return read_model("arima")

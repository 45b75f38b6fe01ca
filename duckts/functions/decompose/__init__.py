"""`ts_decompose`. A method is one module here, and one line in `METHODS`."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from duckts.functions.checks import TOO_LARGE, refuse_overflow
from duckts.functions.declaration import Shape, series_function
from duckts.functions.decompose.classical import CLASSICAL
from duckts.functions.decompose.method import Method
from duckts.functions.decompose.seats import SEATS
from duckts.functions.decompose.stl import STL
from duckts.functions.decompose.x11 import X11
from duckts.functions.options import Choice, Either, Option
from duckts.functions.results import DOUBLE, Columns, ListOf, Lists
from duckts.kernels.runtime import CallError
from duckts.series.batch import Batch

METHODS: dict[str, Method] = {
    "stl": STL,
    "classical": CLASSICAL,
    "x11": X11,
    "seats": SEATS,
}


def _owners(name: str) -> dict[str, Option]:
    """By method, the options of this name."""
    return {
        key: option for key, method in METHODS.items() for option in method.options if option.name == name
    }


def _declared(name: str) -> Option:
    """It has no default, so that one given to the wrong method can be told from one left out."""
    owners, sentences = _owners(name), []
    for option in dict.fromkeys(owners.values()):
        methods = " and ".join(key for key, own in owners.items() if own == option)
        shown = str(option.default).lower() if isinstance(option.default, bool) else repr(option.default)
        default = "" if option.default is None else f" By default {shown}."
        sentences.append(f"For {methods}: {option.doc[0].lower()}{option.doc[1:]}{default}")
    kinds = list(dict.fromkeys(option.kind for option in owners.values()))
    return Option(name, kinds[0] if len(kinds) == 1 else Either(*kinds), " ".join(sentences))


def _own_options(method: str, options: dict[str, Any]) -> dict[str, Any]:
    own = {}
    for name, value in options.items():
        owners = _owners(name)
        if method in owners:
            shared = len({option.kind for option in owners.values()}) > 1
            own[name] = owners[method].read(value) if value is None or shared else value
        elif value is not None:
            allowed = " or ".join(f"'{key}'" for key in owners)
            raise CallError(f"{name} is an option of the method {allowed}, not of '{method}'")
    return own


def _check(method: str, type: str, **options: Any) -> None:
    own = _own_options(method, options)
    if check := METHODS[method].check:
        check(**own)


@series_function(
    shape=Shape.BY_TIME,
    options=[
        Option("method", Choice(*METHODS), "How the components are found.", "stl"),
        Option("type", Choice("additive", "multiplicative"), "Whether they add or multiply.", "additive"),
        *map(_declared, dict.fromkeys(o.name for method in METHODS.values() for o in method.options)),
    ],
    columns=dict.fromkeys(["value", "trend", "seasonal", "remainder", "adjusted"], DOUBLE)
    | {"seasonals": ListOf(DOUBLE)},
    check=_check,
    example="FROM ts_decompose('sales', 'month', 'revenue', key := ['store', 'item'], robust := true)",
)
def ts_decompose(batch: Batch, method: str, type: str, **options: Any) -> Columns:
    """Split a series into trend, seasonal and remainder.

    The three add up to the value, or under `multiplicative` multiply to it. `adjusted` is the value
    without its season. `seasonals` has one entry for each period, shortest first, and `seasonal` joins
    them. At a gap the trend and the seasonal are estimated, and `remainder` and `adjusted` are NULL.
    """
    multiplicative, values = type == "multiplicative", batch.values
    if multiplicative:
        unfit = values.count(values.flat <= 0) > 0
        batch.remarks.fail(
            unfit, "a multiplicative decomposition needs positive values; use type := 'additive'"
        )
        if unfit.any():
            batch = replace(batch, values=values.like(np.where(values.spread(unfit), 1.0, values.flat)))
    found = METHODS[method].decompose(batch, multiplicative, **_own_options(method, options))

    join, remove = (np.multiply, np.divide) if multiplicative else (np.add, np.subtract)
    count = found.seasonals.shape[1]
    seasonal = found.seasonals[:, 0] if count == 1 else join.reduce(found.seasonals, axis=1)
    adjusted = remove(values.flat, seasonal)
    remainder = remove(adjusted, found.trend)
    refuse_overflow(batch, values, found.trend, adjusted, remainder)
    batch.remarks.fail(values.count(~np.isfinite(seasonal)) > 0, TOO_LARGE)
    return {
        "trend": found.trend,
        "seasonal": seasonal,
        "remainder": remainder,
        "adjusted": adjusted,
        "seasonals": Lists(np.full(len(seasonal), count), found.seasonals.ravel()),
    }

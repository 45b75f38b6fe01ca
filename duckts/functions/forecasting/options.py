"""The options that the model functions share, and the checks between them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from duckts.functions.options import (
    Choice,
    Either,
    InputColumns,
    Kind,
    Level,
    Number,
    Option,
    Several,
    Text,
    TextColumn,
    Whole,
)
from duckts.functions.time_options import Span
from duckts.kernels.limits import MAX_HORIZON, MAX_MODELS, MAX_REGRESSORS
from duckts.kernels.runtime import CallError, Ints
from duckts.models.frozen import is_frozen, thaw
from duckts.models.registry import read_model
from duckts.series.batch import Batch


class ModelText(Kind):
    """Notation or a frozen fit. It stays text, which the column `model` repeats."""

    allowed = "a model such as 'arima(0,1,1)'"

    def read(self, value: Any) -> str:
        text = Text().read(value)
        (thaw if is_frozen(text) else read_model)(text)
        return text


def model_option(default: str) -> Option:
    return Option(
        "model", Several(ModelText(), MAX_MODELS), "a model, a frozen fit, or a list of them", default
    )


HORIZON = Option(
    "horizon",
    Either(Whole(1, MAX_HORIZON), Span()),
    "how far to forecast: a count of steps or a span; by default one season, or 10",
)
LEVEL = Option("level", Level(), "the coverage of the interval from `lower` to `upper`", 95)
POINT = Option("point", Choice("mean", "median"), "which centre of the distribution `forecast` is", "mean")
REGRESSORS = Option("regressors", InputColumns(many=True), "numeric columns that explain the value")
REGRESSOR_FILL = Option(
    "regressor_fill",
    Either(Number(), Choice("previous")),
    "stands in for a regressor's missing values; without it they are an error",
)
MODEL_COLUMN = Option(
    "model_column", TextColumn(), "a column with each series' frozen fit; where it is NULL, `model` is fitted"
)


def steps_of(batch: Batch, length: int | str, after: Ints) -> Ints:
    """A count, or a span that follows a position, as each series' number of steps."""
    return batch.grid.steps_within(length, after) if isinstance(length, str) else np.full(len(batch), length)


def horizon_steps(batch: Batch, horizon: int | str | None, after: Ints) -> Ints:
    """Fails the series, and gives 0, where a span holds no step or too many."""
    default = min(batch.period, MAX_HORIZON) if batch.period > 1 else 10
    steps = steps_of(batch, horizon or default, after)
    batch.remarks.fail(
        steps < 1, f"the horizon is shorter than the series' step of {batch.grid.step_text}; lengthen it"
    )
    batch.remarks.fail(
        steps > MAX_HORIZON, f"the horizon is past the limit of {MAX_HORIZON:,} steps; shorten it"
    )
    return np.where((steps < 1) | (steps > MAX_HORIZON), 0, steps)


def check_models(*, model: Sequence[str], regressors: Sequence[str] | None, **_: Any) -> None:
    names = regressors or ()
    if len(names) > MAX_REGRESSORS:
        raise CallError(f"regressors: there may be at most {MAX_REGRESSORS}")
    for text in model:
        if is_frozen(text):
            if mismatch := regressor_mismatch(thaw(text).regressors, names):
                raise CallError(f"regressors: {mismatch}")
        elif names and not read_model(text).takes_regressors:
            raise CallError(f"regressors: the model {text} cannot use them; arima, tslm and auto can")


def regressor_mismatch(frozen: Sequence[str], given: Sequence[str]) -> str | None:
    if sorted(map(str.lower, frozen)) == sorted(map(str.lower, given)):
        return None
    if not frozen:
        return "the frozen fit was made without regressors; leave them out"
    return f"the frozen fit needs exactly the regressors {', '.join(frozen)}; give those"


def family_mismatch(notation: str, family: str | None) -> str | None:
    if family is None or read_model(notation).core.family == family:
        return None
    wanted = {"arima": "an arima model", "tslm": "a tslm model without errors"}[family]
    return f"this function takes {wanted}, alone or in a wrapper such as log, not {notation}"


def check_family(family: str) -> Callable[..., None]:
    def check(*, model: Sequence[str], **options: Any) -> None:
        for text in model:
            if mismatch := family_mismatch(thaw(text).selected if is_frozen(text) else text, family):
                raise CallError(f"model: {mismatch}")
        check_models(model=model, **options)

    return check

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
from duckts.models.frozen import Frozen, is_frozen, thaw
from duckts.models.registry import read_model
from duckts.series.batch import Batch


class ModelText(Kind):
    """Notation or a frozen fit. It stays text, which the column `model` repeats."""

    allowed = "a model such as 'arima(0,1,1)'"

    def read(self, value: Any) -> str:
        text = Text().read(value)
        read_fit(text)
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
    "model_column",
    TextColumn(),
    "a column with each series' frozen fit or model; where it is NULL, `model` is fitted",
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
        check_regressors(read_fit(text), names)


def read_fit(text: str) -> Frozen | str:
    """A frozen fit, or notation that is known to be sound."""
    if is_frozen(text):
        return thaw(text)
    read_model(text)
    return text


def check_regressors(model: Frozen | str, given: Sequence[str]) -> None:
    if isinstance(model, str):
        if given and not read_model(model).takes_regressors:
            raise CallError(f"regressors: the model {model} cannot use them; arima, tslm and auto can")
    elif sorted(map(str.lower, model.regressors)) != sorted(map(str.lower, given)):
        if not model.regressors:
            raise CallError("regressors: the frozen fit was made without regressors; leave them out")
        raise CallError(
            f"regressors: the frozen fit needs exactly the regressors {', '.join(model.regressors)}; "
            "give those"
        )


def require_family(model: Frozen | str, family: str | None) -> None:
    notation = model if isinstance(model, str) else model.selected
    if family is not None and read_model(notation).core.family != family:
        wanted = {"arima": "an arima model", "tslm": "a tslm model without errors"}[family]
        raise CallError(
            f"model: this function takes {wanted}, alone or in a wrapper such as log, not {notation}"
        )


def check_family(family: str) -> Callable[..., None]:
    def check(*, model: Sequence[str], **options: Any) -> None:
        for text in model:
            require_family(read_fit(text), family)
        check_models(model=model, **options)

    return check

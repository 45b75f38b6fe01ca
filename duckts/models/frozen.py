"""`frozen`: a fit as one line of JSON. Users store it, so every release reads every earlier version."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from duckts.kernels.limits import MAX_FROZEN_LENGTH, MAX_PERIOD, MAX_REGRESSORS, MAX_SEASONS
from duckts.kernels.runtime import CallError, Texts
from duckts.models.contract import Estimates, Fit, Model
from duckts.models.registry import read_model

VERSION = 1
_ADVICE = "pass the column frozen of ts_fit unchanged"
_encode = json.JSONEncoder(separators=(",", ":")).encode


@dataclass(frozen=True)
class Frozen:
    selected: str
    model: Model  # what `selected` names
    step: str
    periods: tuple[float, ...]
    origin: str  # the time from which trends and seasons count
    regressors: tuple[str, ...]
    estimates: Estimates


def is_frozen(text: str) -> bool:
    return text.lstrip().startswith("{")


def freeze(fit: Fit, step: str, origins: Texts) -> list[str]:
    """The text of each series' fit."""
    periods, regressors = [float(period) for period in fit.history.periods], fit.history.regressor_names
    return [
        _encode(
            {
                "version": VERSION,
                "selected": selected,
                "step": step,
                "periods": periods,
                "origin": origin,
                "regressors": regressors,
                "estimates": estimates,
            }
        )
        for selected, origin, estimates in zip(fit.selected(), origins, fit.estimates(), strict=True)
    ]


def thaw(text: str) -> Frozen:
    """Raises CallError for text that is no frozen fit. The estimates are the model's to check."""
    if len(text) > MAX_FROZEN_LENGTH:
        raise CallError(f"the frozen fit is longer than the limit of {MAX_FROZEN_LENGTH:,} characters")
    try:
        fields = json.loads(text)
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise CallError(f"the frozen fit is damaged: it is not a JSON object; {_ADVICE}")
    version = fields.get("version")
    if type(version) is int and version > VERSION:
        raise CallError(
            f"the frozen fit has format version {version}, and this release reads up to {VERSION}; "
            "upgrade duckts, or fit again"
        )
    for name, is_sound in _FIELDS.items():
        if not is_sound(fields.get(name)):
            raise CallError(f"the frozen fit is damaged: its '{name}' is missing or wrong; {_ADVICE}")
    try:
        model = read_model(fields["selected"])
    except CallError as error:
        raise CallError(f"the frozen fit is damaged: in its 'selected', {error}") from None
    if fields["regressors"] and not model.takes_regressors:
        raise CallError(f"the frozen fit is damaged: its model takes no regressors; {_ADVICE}")
    periods, regressors = tuple(map(float, fields["periods"])), tuple(fields["regressors"])
    return Frozen(
        fields["selected"], model, fields["step"], periods, fields["origin"], regressors, fields["estimates"]
    )


def _is_text(value: Any) -> bool:
    # JSON can spell half of a surrogate pair, which no message could quote.
    return isinstance(value, str) and (value.isascii() or not any("\ud800" <= c <= "\udfff" for c in value))


def _are_periods(value: Any) -> bool:
    return (
        isinstance(value, list)
        and len(value) <= MAX_SEASONS
        and all(type(period) in (int, float) and 2 <= period <= MAX_PERIOD for period in value)
        and value == sorted(value)
    )


_FIELDS: dict[str, Callable[[Any], bool]] = {
    "version": lambda value: type(value) is int and value >= 1,
    "selected": _is_text,
    "step": _is_text,
    "periods": _are_periods,
    "origin": _is_text,
    "regressors": lambda value: (
        isinstance(value, list) and len(value) <= MAX_REGRESSORS and all(map(_is_text, value))
    ),
    "estimates": lambda value: isinstance(value, dict),
}

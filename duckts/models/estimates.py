"""Between arrays with an entry per series and the JSON values that `frozen` stores."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from duckts.kernels.runtime import Floats
from duckts.models.contract import Estimates

_NULL = np.array(None)


def store(**arrays: Floats) -> list[Estimates]:
    """Each series' number, or row of numbers, under each name. JSON has no NaN, so that becomes null."""
    columns = [
        np.where(np.isfinite(array), array.astype(object), _NULL).tolist() for array in arrays.values()
    ]
    return [dict(zip(arrays, entries, strict=True)) for entries in zip(*columns, strict=True)]


def stored(estimates: Sequence[Estimates], name: str, *shape: int, low: float = -math.inf) -> Floats:
    """What `store` kept under a name, each series' entry having this shape. Null is NaN."""
    array = np.array([found[name] for found in estimates], float)
    if array.shape != (len(estimates), *shape) or np.isinf(array).any() or (array < low).any():
        raise ValueError(name)
    return array

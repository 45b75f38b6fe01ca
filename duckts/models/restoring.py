"""Restores fits whose models differ by series, with as few Python calls as their likenesses allow.

Every series may have its own `selected`, yet most are the same wrappers around a few inner models.
So each level of the nesting groups its series anew, by `Model.outline`.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from duckts.models.contract import Estimates, Fit, History, Model
from duckts.models.routing import Routed


def restore_each(history: History, models: Sequence[Model], estimates: Sequence[Estimates]) -> Fit:
    """`Model.restore`, with a model for each series."""
    alike: dict[Model, dict[int, Estimates]] = defaultdict(dict)
    for series, (model, own) in enumerate(zip(models, estimates, strict=True)):
        outline, details = model.outline(own)
        alike[outline][series] = details
    if len(alike) == 1:
        ((outline, members),) = alike.items()
        return outline.restore(history, list(members.values()))
    routes = []
    for outline, members in alike.items():
        group = np.array(list(members))
        routes.append((group, outline.restore(history.take(group), list(members.values()))))
    return Routed(history, routes)


def stand_in(model: Model) -> Model:
    """Takes an inner model's place in an outline. Its estimates are made by `handed_on`."""
    return _StandIn(model.takes_regressors, model.needs_season)


def handed_on(model: Model, estimates: Estimates) -> Estimates:
    return {"model": model, "estimates": estimates}


@dataclass(frozen=True)
class _StandIn(Model):
    takes_regressors: bool = False
    needs_season: bool = False

    def fit(self, history: History) -> Fit:
        raise TypeError("an outline is only ever restored")

    def restore(self, history: History, estimates: Sequence[Estimates]) -> Fit:
        return restore_each(
            history, [own["model"] for own in estimates], [own["estimates"] for own in estimates]
        )

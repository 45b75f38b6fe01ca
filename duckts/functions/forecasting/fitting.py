"""From a batch and a call's options to fitted models, whether estimated now or frozen."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from duckts.functions.forecasting.options import family_mismatch, regressor_mismatch
from duckts.functions.forecasting.regressors import Regressors
from duckts.kernels.runtime import CallError, Floats, Ints, Remarks, Texts
from duckts.models.contract import Fit, Future, History
from duckts.models.frozen import Frozen, is_frozen, thaw
from duckts.models.registry import read_model
from duckts.models.restoring import restore_each
from duckts.models.routing import Routed
from duckts.series.batch import Batch

_DAMAGE = (KeyError, IndexError, TypeError, ValueError, AttributeError, OverflowError)


@dataclass(frozen=True)
class Windows:
    """Stretches of a batch's series to fit, each from a value to a value. A series may have many."""

    series: Ints
    starts: Ints
    lengths: Ints
    seasons: Ints  # how many of the batch's periods count

    def __len__(self) -> int:
        return len(self.series)

    def take(self, chosen: Ints) -> Windows:
        return Windows(self.series[chosen], self.starts[chosen], self.lengths[chosen], self.seasons[chosen])


class BatchFit(Routed):
    """The fits of a batch. A frozen one may have its regressors in another order."""

    def future_of(self, fit: Fit, future: Future) -> Future:
        if fit.history.regressor_names == self.history.regressor_names:
            return future
        return future.with_regressors(_columns(fit.history.regressor_names, self.history))


class Fitter:
    """Fits what a call asks for. A series whose frozen fit cannot serve fails in the batch's remarks."""

    def __init__(
        self,
        batch: Batch,
        model: str,
        regressor_fill: float | str | None,
        model_column: Texts | None,
        family: str | None = None,
    ) -> None:
        self.batch, self.model, self.family = batch, model, family
        self.regressors = Regressors(batch, regressor_fill)
        starts = self.regressors.first_complete(batch.values)  # a lagged regressor begins with NULLs
        batch.remarks.note(starts > 0, "the values before the first row with every regressor were left out")
        seasons = np.full(len(batch), len(batch.periods))
        self.whole = Windows(np.arange(len(batch)), starts, batch.values.lengths - starts, seasons)
        self.frozen: dict[int, Frozen] = {}
        self.elapsed = np.zeros(len(batch), np.int64)
        texts = np.full(len(batch), model if is_frozen(model) else None, object)
        if model_column is not None:
            absent = np.array([text is None for text in model_column], bool)
            batch.remarks.note(absent, "model_column is NULL for this series, so model is used")
            texts = np.where(absent, texts, model_column)
        if model_column is not None or is_frozen(model):
            self._thaw(texts)

    def fit_batch(self) -> BatchFit:
        """The fit of every whole series, its remarks added to the batch's."""
        remarks = Remarks(len(self.batch))
        fit = self.fit(self.whole, remarks)
        self.batch.remarks.absorb(remarks)
        return fit

    def by_time(self, flat: Floats) -> Floats:
        """What `fit_batch` gives for each step, laid out as the batch's values."""
        y, whole = self.batch.values, self.whole
        if len(flat) == len(y.flat):
            return flat
        column = np.full(len(y.flat), np.nan)
        column[y.locate(whole.series, whole.starts, whole.lengths).flat] = flat
        return column

    def fit(self, windows: Windows, remarks: Remarks) -> BatchFit:
        """The windows must agree in their seasons. Those that `remarks` fails are passed over."""
        batch = self.batch
        remarks.fail(batch.remarks.failed[windows.series], lambda i: batch.remarks.errors[windows.series[i]])
        history = self._history(windows, remarks)
        sound = np.flatnonzero(~remarks.failed)
        routes: list[tuple[Ints, Fit]] = []
        if self.frozen:
            frozen = np.isin(windows.series[sound], list(self.frozen))
            routes += self._restore(history, windows, sound[frozen], remarks)
            sound = sound[~frozen]
        if len(sound):
            routes.append((sound, read_model(self.model).fit(history.take(sound))))
        return BatchFit(history, routes, remarks)

    def _history(self, windows: Windows, remarks: Remarks) -> History:
        batch, series, starts = self.batch, windows.series, windows.starts
        if (windows.lengths == batch.values.lengths[series]).all():
            y = batch.values.take(series)
        else:
            y = batch.values.windows(series, starts, windows.lengths)
        return History(
            y,
            batch.periods[: windows.seasons[0]],
            self.regressors.beside(y, series, starts, remarks),
            batch.input_names,
            batch.grid.calendar_index[series] + starts,
            np.zeros(len(windows), np.int64),
        )

    def _thaw(self, texts: Texts) -> None:
        thawed = {text: self._usable(text) for text in set(texts) - {None}}
        found = [thawed.get(text) for text in texts]
        self.batch.remarks.fail(np.array([isinstance(f, str) for f in found], bool), lambda i: str(found[i]))
        self.frozen = {series: f for series, f in enumerate(found) if isinstance(f, Frozen)}
        if self.frozen:
            self._place_origins(np.array(list(self.frozen)))

    def _usable(self, text: str) -> Frozen | str:
        """The fit, or why it cannot serve this call."""
        try:
            frozen = thaw(text)
        except CallError as error:
            return str(error)
        if frozen.step != (step := self.batch.grid.step_text):
            return (
                f"the frozen fit has a step of {frozen.step[:40]} but the series has one of {step}; "
                "give every, or fit again"
            )
        return (
            regressor_mismatch(frozen.regressors, self.batch.input_names)
            or family_mismatch(frozen.selected, self.family)
            or frozen
        )

    def _place_origins(self, series: Ints) -> None:
        origins = np.array([self.frozen[index].origin for index in series.tolist()], object)
        try:
            self.elapsed[series] = -self.batch.grid.take(series).positions_of(origins)
        except (ValueError, OverflowError):
            if len(series) > 1:
                for half in np.array_split(series, 2):
                    self._place_origins(half)
            else:
                message = "the frozen fit's origin is not a time of this series' kind; fit again"
                self.batch.remarks.fail(np.arange(len(self.batch)) == series[0], message)

    def _restore(
        self, history: History, windows: Windows, chosen: Ints, remarks: Remarks
    ) -> Iterator[tuple[Ints, Fit]]:
        history = replace(history, elapsed=self.elapsed[windows.series] + windows.starts)
        alike = defaultdict(list)
        for window, series in zip(chosen.tolist(), windows.series[chosen].tolist(), strict=True):
            frozen = self.frozen[series]
            alike[frozen.periods, frozen.regressors].append(window)
        groups = [np.array(group) for group in alike.values()]
        while groups:
            group = groups.pop()
            fits = [self.frozen[series] for series in windows.series[group].tolist()]
            part = history.take(group).with_regressors(_columns(fits[0].regressors, history))
            part = replace(part, periods=fits[0].periods)
            try:
                yield group, restore_each(part, [fit.model for fit in fits], [fit.estimates for fit in fits])
            except _DAMAGE:
                if len(group) > 1:  # halve the group until the damaged fits stand alone
                    groups += np.array_split(group, 2)
                else:
                    message = "the frozen fit is damaged: its estimates do not suit its model; fit again"
                    remarks.fail(np.arange(len(remarks)) == group[0], message)


def _columns(names: tuple[str, ...], history: History) -> list[int]:
    given = [name.lower() for name in history.regressor_names]
    return [given.index(name.lower()) for name in names]

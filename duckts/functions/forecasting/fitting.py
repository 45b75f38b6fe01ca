"""From a batch and a call's options to fitted models, whether estimated now or frozen."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from duckts.functions.forecasting.options import check_regressors, read_fit, require_family
from duckts.functions.forecasting.regressors import Regressors
from duckts.kernels.runtime import CallError, Floats, Ints, Remarks, Texts
from duckts.kernels.runtime.arrays import groups_of
from duckts.models.contract import Fit, Future, History
from duckts.models.frozen import Frozen, is_frozen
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
    """Fits what a call asks for. A series whose own model cannot serve fails in the batch's remarks."""

    def __init__(
        self,
        batch: Batch,
        model: str,
        regressor_fill: float | str | None,
        model_column: Texts | None,
        family: str | None = None,
    ) -> None:
        self.batch, self.family = batch, family
        self.regressors = Regressors(batch, regressor_fill)
        starts = self.regressors.first_complete(batch.values)  # a lagged regressor begins with NULLs
        batch.remarks.note(starts > 0, "the values before the first row with every regressor were left out")
        seasons = np.full(len(batch), len(batch.periods))
        self.whole = Windows(np.arange(len(batch)), starts, batch.values.lengths - starts, seasons)
        self.models, self.model_of = np.array([model], object), np.zeros(len(batch), np.int64)
        self.frozen: dict[int, Frozen] = {}
        self.is_frozen = np.zeros(len(batch), bool)
        self.elapsed = np.zeros(len(batch), np.int64)
        texts = np.full(len(batch), model, object)
        if model_column is not None:
            absent = np.array([text is None for text in model_column], bool)
            batch.remarks.note(absent, "model_column is NULL for this series, so model is used")
            texts = np.where(absent, texts, model_column)
        if model_column is not None or is_frozen(model):
            self._read(texts)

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
            frozen = self.is_frozen[windows.series[sound]]
            routes += self._restore(history, windows, sound[frozen], remarks)
            sound = sound[~frozen]
        model_of = self.model_of[windows.series[sound]]
        for group in groups_of(model_of):
            model = read_model(self.models[model_of[group[0]]])
            routes.append((sound[group], model.fit(history.take(sound[group]))))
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

    def _read(self, texts: Texts) -> None:
        """Each series' own model or frozen fit. One that cannot serve this call fails that series alone."""
        read = {text: self._usable(text) for text in set(texts)}
        found = [read[text] for text in texts]
        self.batch.remarks.fail(np.array([isinstance(f, CallError) for f in found]), lambda i: str(found[i]))
        self.frozen = {series: f for series, f in enumerate(found) if isinstance(f, Frozen)}
        self.is_frozen[list(self.frozen)] = True
        if self.frozen:
            self._place_origins(np.flatnonzero(self.is_frozen))
        self.models, self.model_of = np.unique(np.where(self.is_frozen, "", texts), return_inverse=True)

    def _usable(self, text: str) -> Frozen | str | CallError:
        try:
            model = read_fit(text)
            if isinstance(model, Frozen) and model.step != (step := self.batch.grid.step_text):
                raise CallError(
                    f"the frozen fit has a step of {model.step[:40]} but the series has one of {step}; "
                    "give every, or fit again"
                )
            check_regressors(model, self.batch.input_names)
            require_family(model, self.family)
        except CallError as error:
            return error
        return model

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

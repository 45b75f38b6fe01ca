import random
import re

import duckdb
import numpy as np
import pytest

from duckts.kernels.runtime import CallError
from duckts.models.registry import read_model
from tests.forecasting.helpers import FAMILIES, call, fit, forecast, seasonal_series
from tests.support import load_series, rows


@pytest.mark.parametrize(
    ("written", "selected"),
    [
        (" LOG ( Drift ) ", "log(drift)"),
        ("boxcox(naive, power = .50)", "boxcox(naive, 0.5)"),
        ("average(6e-1*mean, .4*naive)", "average(0.6*mean, 0.4*naive)"),
        ("tslm", "tslm(trend)"),
        ("tslm(1 + trend() + fourier(K = 2, period = 6))", "tslm(trend + fourier(2, 6))"),
        (
            "stl(mean, robust = TRUE, seasonal_window = Periodic)",
            "stl(mean, seasonal_window = periodic, robust = true)",
        ),
    ],
)
def test_selected_is_the_plain_spelling(con, written, selected):
    load_series(con, seasonal_series(), 12)
    report = fit(con, written)
    assert (report["model"], report["selected"]) == (written, selected)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "expected a name"),
        ("log(naive", "expected ',' or ')'"),
        ("log()", "needs a model to wrap"),
        ("naive(1)", "takes no unnamed arguments"),
        ("ses(0.3)", "name each setting, as in alpha = "),
        ("naive + drift", "expected one model"),
        ("boxcox(naive, 1e999)", "too large"),
        ("boxcox(naive, 1, power = 1)", "given twice"),
        ("average(2*naive, drift)", "for every model, or for none"),
        ("average(-1*naive, 2*drift)", "0 or more"),
        ("average(1e308*naive, 1e308*drift)", "weights"),
        ("stl(naive, seasonal_window = 4)", "must be odd"),
        ("tslm(price)", "columns go in the option regressors"),
        ("tslm(fourier(7, 12))", "half the period"),
        ("tslm(trend, errors = ets)", "must be an arima model"),
        ("tslm(season(900) + season(901))", "limit of 1,000"),
        ("log(" * 50 + "naive" + ")" * 50, "nest deeper"),
        pytest.param("naive" + " " * 10_000, "longer than the limit", id="long"),
        ('{"version": 1}', "frozen fit is damaged"),
        ('{"version": 99}', "upgrade duckts"),
    ],
)
def test_text_that_names_no_model_says_why(con, text, complaint):
    load_series(con, [1, 2, 3])
    with pytest.raises(duckdb.Error, match="model: .*" + re.escape(complaint)):
        forecast(con, text)


def mutations(count, seed):
    """The families' notation with a few tokens swapped, dropped or added."""
    rng, spelled = random.Random(seed), [re.findall(r"[\w.]+|\S", text) for text in FAMILIES]
    tokens = [token for text in spelled for token in text]
    tokens += ["-1", "1e308", "1e-320", "99999", "0:9", "[", "]", "[7]", " with drift", "é", "\0", "٣"]
    for _ in range(count):
        text = rng.choice(spelled).copy()
        for _ in range(rng.randint(1, 3)):
            place = rng.randrange(len(text) + 1)
            text[place : place + rng.randint(0, 1)] = rng.choices(tokens, k=rng.randint(0, 1))
        yield "".join(text)


def is_model(text):
    try:
        read_model(text)
    except CallError:
        return False
    return True


def test_mutated_notation_is_refused_or_forecasts(con):
    accepted = sorted({text for text in mutations(30_000, seed=0) if is_model(text)} - set(FAMILIES))
    assert len(accepted) > 100
    load_series(con, seasonal_series(40), 12)
    for result in rows(con, call("ts_forecast", "horizon := 1"), [random.Random(0).sample(accepted, 100)]):
        assert result["error"] or np.isfinite(result["forecast"]), result

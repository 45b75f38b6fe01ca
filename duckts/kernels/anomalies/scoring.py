"""Expected values, bands and scores: in hindsight over the baseline, and one step ahead after it."""

import numpy as np

from duckts.kernels.anomalies.closures import judge_closures, without_closures
from duckts.kernels.anomalies.count_scoring import review_counts, watch_counts
from duckts.kernels.anomalies.counts import fit_counts
from duckts.kernels.anomalies.normal_scoring import review, watch
from duckts.kernels.anomalies.robust import clear_skewness, robust_fit
from duckts.kernels.gaps import count_observed
from duckts.kernels.runtime import Floats, Ints, kernel

FEWEST_VALUES = 8


@kernel
def score_anomalies(
    y: Floats,
    baseline: int,
    periods: Ints,
    level: float,
    critical: Floats,
    expected: Floats,
    lower: Floats,
    upper: Floats,
    scores: Floats,
) -> int:
    """`critical` is Student's t for the level, by degrees of freedom; its last entry serves for more.

    Returns the number of values in the baseline. With fewer than `FEWEST_VALUES`, nothing is written.
    """
    observed = count_observed(y[:baseline])
    if observed < FEWEST_VALUES:
        return observed
    verdicts, known = (expected, lower, upper, scores), baseline
    while True:
        # Fitting afresh whenever the history has grown by half keeps the whole cost linear.
        until = min(known + known // 2, y.size)
        counts = fit_counts(y[:known], periods)
        if counts.suits:
            if known == baseline:
                review_counts(y[:known], counts, 1.0 - level, verdicts)
            if known < until:
                watch_counts(y[:until], known, counts, 1.0 - level, verdicts)
        else:
            hindsight, sigmas = np.empty(known), np.empty(known)
            opened = without_closures(y[:until], known, periods)
            if count_observed(opened[:known]) < FEWEST_VALUES:
                opened = y[:until]
            fit, freedom = robust_fit(opened[:known], periods, hindsight, sigmas)
            tails = critical, freedom, clear_skewness(hindsight, freedom)
            if known == baseline:
                review(fit, hindsight, sigmas, tails, verdicts)
            if known < until:
                watch(opened, known, fit, periods, tails, verdicts)
            judge_closures(y[:until], opened, 0 if known == baseline else known, verdicts)
        if until == y.size:
            return observed
        known = until

"""What every model of ordinary values writes, and when it gives up an old level."""

from duckts.kernels.runtime import Floats, inlined

Verdicts = tuple[Floats, Floats, Floats, Floats]  # expected, lower, upper, score

NEW_NORMAL = 3  # outliers in a row on one side, after which the level is taken to have moved


@inlined
def record(verdicts: Verdicts, t: int, band: tuple[float, float, float], score: float) -> None:
    expected, lower, upper, scores = verdicts
    expected[t], lower[t], upper[t] = band
    scores[t] = score


@inlined
def streak_after(streak: int, excess: float) -> int:
    """Outliers in a row, negative if below. An ordinary value has an `excess` of 0."""
    return (streak if streak * excess > 0 else 0) + (excess > 0) - (excess < 0)

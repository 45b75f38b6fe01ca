"""The least-squares line through points that arrive one at a time."""

from typing import NamedTuple

from duckts.kernels.runtime import inlined


class Line(NamedTuple):
    points: float
    mean_time: float
    mean: float
    time_squares: float  # this sum and the next are about the means
    products: float


EMPTY_LINE = Line(0.0, 0.0, 0.0, 0.0, 0.0)


@inlined
def extend_line(line: Line, time: float, value: float) -> Line:
    share, later, above = 1.0 / (line.points + 1.0), time - line.mean_time, value - line.mean
    return Line(
        line.points + 1.0,
        line.mean_time + share * later,
        line.mean + share * above,
        line.time_squares + (1.0 - share) * later * later,
        line.products + (1.0 - share) * later * above,
    )


@inlined
def intercept_and_slope(line: Line) -> tuple[float, float]:
    """Level until there are two points."""
    slope = line.products / line.time_squares if line.points > 1 else 0.0
    return line.mean - slope * line.mean_time, slope

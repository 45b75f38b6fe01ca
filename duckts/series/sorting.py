"""Puts each series' rows in time order."""

import numpy as np

from duckts.kernels.runtime import Floats, Ints, Ragged, for_each_series, lean_kernel, map_series


def time_order(times: Ragged, values: Floats) -> Ints | None:
    """The permutation that sorts every series, or None if they are sorted.

    Rows at one time go by value, so that nothing depends on the order in which they came.
    """
    unsorted = np.flatnonzero(map_series(_descents, times))
    if not len(unsorted):
        return None
    rows = times.locate(unsorted, 0, times.lengths[unsorted])
    places = rows.flat.copy()
    for_each_series(_merge_sort, rows, rows.like(np.empty_like(places)), times.flat, values)
    if len(places) == len(times.flat):
        return rows.flat
    order = np.arange(len(times.flat))
    order[places] = rows.flat
    return order


@lean_kernel
def _descents(times: Ints) -> int:
    count = 0
    later = times[1:]
    for i in range(later.size):
        count += later[i] <= times[i]
    return count


@lean_kernel
def _merge_sort(rows: Ints, spare: Ints, times: Ints, values: Floats) -> None:
    """Merges neighbouring ascending runs, so that rows which are nearly in order cost little."""
    n, runs = rows.size, 2
    while runs > 1:
        start = runs = 0
        while start < n:
            middle = _end_of_run(rows, start, times, values)
            end = _end_of_run(rows, middle, times, values)
            left, right = start, middle
            for out in range(start, end):
                from_right = left == middle or (
                    right < end and _precedes(rows[right], rows[left], times, values)
                )
                spare[out] = rows[right if from_right else left]
                right += from_right
                left += not from_right
            start, runs = end, runs + 1
        for i in range(n):
            rows[i] = spare[i]


@lean_kernel
def _end_of_run(rows: Ints, start: int, times: Ints, values: Floats) -> int:
    end = start + 1
    while end < rows.size and not _precedes(rows[end], rows[end - 1], times, values):
        end += 1
    return min(end, rows.size)


@lean_kernel
def _precedes(a: int, b: int, times: Ints, values: Floats) -> bool:
    if times[a] != times[b]:
        return times[a] < times[b]
    return values[a] < values[b] or (values[a] != values[a] and values[b] == values[b])

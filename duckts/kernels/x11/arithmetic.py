"""Components combine as sums or as products; everything else in X-11 is the same for both."""

from duckts.kernels.runtime import Floats, inlined, lean_kernel


@inlined
def without(whole: float, part: float, multiplicative: bool) -> float:
    return whole / part if multiplicative else whole - part


@inlined
def neutral(multiplicative: bool) -> float:
    return 1.0 if multiplicative else 0.0


@inlined
def change(before: float, after: float, multiplicative: bool) -> float:
    return abs(after - before) / before if multiplicative else abs(after - before)


@lean_kernel
def remove(whole: Floats, part: Floats, multiplicative: bool, rest: Floats) -> None:
    for t in range(rest.size):
        rest[t] = without(whole[t], part[t], multiplicative)

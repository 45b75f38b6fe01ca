"""Eight float64 values that a kernel treats as one number.

A model's recursion cannot be vectorised along time, but it can be run for eight parameter vectors
at once. `Lanes` take + - * / with each other and with floats. LLVM splits them on narrower CPUs.
This module imports Numba, so only lazily loaded model families may import it.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import Any

import numba  # noqa: F401  # first, or two threads can each be handed half of a submodule
import numpy as np
from llvmlite import ir
from numba.core import cgutils, config, types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from duckts.kernels.runtime import Floats

WIDTH = 8
Lanes = Any  # exists only inside kernels

_INDEX = ir.IntType(32)
_VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)


def aligned_zeros(*shape: int) -> Floats:
    """A buffer whose rows of lanes never straddle a cache line. Call it from Python."""
    size = math.prod(shape)
    raw = np.zeros(size + WIDTH)
    start = -(raw.ctypes.data // raw.itemsize) % WIDTH
    return raw[start : start + size].reshape(shape)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name=f"float64x{WIDTH}")


_lanes = _LanesType()


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


def _widen(context: Any, builder: Any, value: Any, numba_type: Any) -> Any:
    if numba_type == _lanes:
        return value
    scalar = context.cast(builder, value, numba_type, types.float64)
    first = builder.insert_element(_VECTOR(ir.Undefined), scalar, _INDEX(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, WIDTH)(None))


def _is_buffer(numba_type: Any) -> bool:
    is_array = isinstance(numba_type, types.Array)
    return is_array and numba_type.dtype == types.float64 and numba_type.layout == "C"


def _row_address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    buffer, row = context.make_array(signature.args[0])(context, builder, arguments[0]), arguments[1]
    if config.BOUNDSCHECK:
        cgutils.do_boundscheck(context, builder, row, builder.sdiv(buffer.nitems, row.type(WIDTH)))
        with cgutils.if_unlikely(builder, builder.icmp_signed("<", row, row.type(0))):
            context.call_conv.return_user_exc(builder, IndexError, ("a row of lanes is negative",))
    address = builder.gep(buffer.data, [builder.mul(row, row.type(WIDTH))], inbounds=True)
    return builder.bitcast(address, _VECTOR.as_pointer())


@intrinsic
def load(_: Any, buffer: Any, row: Any) -> Any:
    """Values `row * WIDTH` onward of a C-contiguous buffer of any shape. Rows do not wrap around."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_row_address(context, builder, signature, arguments), align=8, typ=_VECTOR)

    return (_lanes(buffer, types.intp), generate) if _is_buffer(buffer) else None


@intrinsic
def store(_: Any, buffer: Any, row: Any, value: Any) -> Any:
    """The inverse of `load`. A float is written to every lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        widened = _widen(context, builder, arguments[2], signature.args[2])
        builder.store(widened, _row_address(context, builder, signature, arguments), align=8)
        return context.get_dummy_value()

    return (types.none(buffer, types.intp, value), generate) if _is_buffer(buffer) else None


@intrinsic
def splat(_: Any, value: Any) -> Any:
    """A float in every lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _widen(context, builder, arguments[0], types.float64)

    return _lanes(types.float64), generate


@intrinsic
def lane(_: Any, value: Any, index: Any) -> Any:
    """One lane, as a float. The index is taken modulo WIDTH."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.extract_element(arguments[0], builder.and_(arguments[1], arguments[1].type(WIDTH - 1)))

    return types.float64(_lanes, types.intp), generate


@intrinsic
def any_lane(_: Any, value: Any) -> Any:
    """Whether some lane is not 0."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        flags = builder.bitcast(builder.fcmp_unordered("!=", arguments[0], _VECTOR(None)), ir.IntType(WIDTH))
        return builder.icmp_unsigned("!=", flags, flags.type(0))

    return types.boolean(_lanes), generate


def _call_llvm(builder: Any, name: str, value: Any) -> Any:
    function_type = ir.FunctionType(value.type.element if name.startswith("vector") else _VECTOR, [_VECTOR])
    function = cgutils.get_or_insert_function(builder.module, function_type, f"llvm.{name}.v{WIDTH}f64")
    return builder.call(function, [value])


def _llvm_function(name: str, result: Any = _lanes) -> Callable[[Lanes], Any]:
    @intrinsic
    def apply(_: Any, value: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return _call_llvm(builder, name, arguments[0])

        return result(_lanes), generate

    return apply


lanes_abs = _llvm_function("fabs")
lanes_sqrt = _llvm_function("sqrt")
lanes_log = _llvm_function("log")  # eight scalar calls: take it of a product, not at every step
largest_lane = _llvm_function("vector.reduce.fmax", types.float64)


def _define_operator(operation: Any, instruction: str) -> None:
    @type_callable(operation)
    def infer(_: Any) -> Any:
        def result(left: Any, right: Any) -> Any:
            allowed = all(side == _lanes or isinstance(side, types.Float) for side in (left, right))
            return _lanes if allowed and _lanes in (left, right) else None

        return result

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        left, right = (
            _widen(context, builder, *side) for side in zip(arguments, signature.args, strict=True)
        )
        return getattr(builder, instruction)(left, right, flags=("contract",))

    for sides in ((_LanesType, _LanesType), (_LanesType, types.Float), (types.Float, _LanesType)):
        lower_builtin(operation, *sides)(generate)


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _define_operator(getattr(operator, _name), _instruction)
    _define_operator(getattr(operator, f"i{_name}"), _instruction)

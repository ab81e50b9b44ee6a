"""Have LLVM do the arithmetic: compile one operation into a host loop over arrays of lanes.

A loop depends only on the operation and its types, so kernels share them, and after the first few
a new kernel needs no compiling at all.
"""

import ctypes
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np

from devlibs.llvm.binding import llvm
from devlibs.simulate.reading.datatypes import Scalar, Struct, Type, Vector
from devlibs.simulate.values import Array

# NumPy's ABI puts an array's data pointer straight after the object header. Asking for it through
# `array.ctypes` would cost more than a whole wave's arithmetic.
_DATA_POINTER_OFFSET = object.__basicsize__

OPERAND_NAMES = "abcdefgh"
_uncompiled: list["Loop"] = []


class Loop:
    """Runs `body`, which computes %result from %a, %b and so on, for each element."""

    def __init__(
        self, body: str, operands: tuple[Type, ...], result: Type, flushed: frozenset[str]
    ) -> None:
        self.name = f"loop{id(self)}"
        self._dtypes = [leaf.dtype for _, leaf in result.leaves]
        arrays = sum(len(type_.leaves) for type_ in (*operands, result))
        self._prototype = ctypes.PYFUNCTYPE(None, ctypes.c_int64, *[ctypes.py_object] * arrays)
        self._function: Callable[..., None] | None = None
        parameters = "".join(f", ptr %object{index}" for index in range(arrays))
        self.definition = "\n".join(
            [
                f"define void @{self.name}(i64 %count{parameters}) nounwind {{",
                "entry:",
                *map(_data_pointer, range(arrays)),
                "br label %lane",
                "lane: %i = phi i64 [0, %entry], [%next, %lane]",
                *_load_operands(operands, flushed),
                body,
                *_store_result(result, arrays - len(result.leaves), flushed),
                "%next = add i64 %i, 1",
                "%more = icmp ult i64 %next, %count",
                "br i1 %more, label %lane, label %done",
                "done: ret void }",
            ]
        )
        _uncompiled.append(self)

    def __call__(self, inputs: Sequence[Array]) -> list[Array]:
        """The inputs are contiguous, equally long and not empty, one for each operand's leaf."""
        if self._function is None:
            _compile_waiting_loops()
        assert self._function is not None
        count = len(inputs[0])
        outputs = [np.empty(count, dtype) for dtype in self._dtypes]
        self._function(count, *inputs, *outputs)
        return outputs

    def bind(self, address: int) -> None:
        self._function = self._prototype(address)


@cache
def loop(
    body: str, operands: tuple[Type, ...], result: Type, flushed: frozenset[str] = frozenset()
) -> Loop:
    """`flushed` names the float types whose denormals become zero on the way in and out."""
    return Loop(body, operands, result, flushed)


def spelling(type_: Type) -> str:
    assert isinstance(type_, Scalar | Vector | Struct)
    return type_.spelling


def _compile_waiting_loops() -> None:
    engine, context = _engine()
    loops = _uncompiled.copy()
    _uncompiled.clear()
    engine.add_module(llvm.parse_assembly("\n".join(each.definition for each in loops), context))
    engine.finalize_object()
    for each in loops:
        each.bind(engine.get_function_address(each.name))


@cache
def _engine() -> tuple[Any, Any]:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    # Some conversions to half and 128-bit division are calls into the compiler's runtime.
    with suppress(RuntimeError):
        llvm.load_library_permanently("libgcc_s.so.1")
    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(
        cpu=llvm.get_host_cpu_name(),
        features=llvm.get_host_cpu_features().flatten(),
        opt=1,
        jit=True,
    )
    context = llvm.create_context()
    return llvm.create_mcjit_compiler(llvm.parse_assembly("", context), machine), context


def _container(leaf: Scalar) -> str:
    return f"i{leaf.size * 8}"


def _data_pointer(array: int) -> str:
    return f"""%field{array} = getelementptr i8, ptr %object{array}, i64 {_DATA_POINTER_OFFSET}
        %array{array} = load ptr, ptr %field{array}"""


def _element_pointer(array: int, leaf: Scalar) -> str:
    return f"%at{array} = getelementptr {_container(leaf)}, ptr %array{array}, i64 %i"


def _flush(name: str, source: str, leaf: Scalar, flushed: frozenset[str]) -> Iterator[str]:
    kind = leaf.spelling
    if kind not in flushed:
        yield f"{name} = bitcast {kind} {source} to {kind}"
        return
    bits = _container(leaf)
    exponent = int(np.array(np.inf, leaf.dtype).view(f"u{leaf.size}"))
    yield f"{name}.bits = bitcast {kind} {source} to {bits}"
    yield f"{name}.exponent = and {bits} {name}.bits, {exponent}"
    yield f"{name}.tiny = icmp eq {bits} {name}.exponent, 0"
    yield f"{name}.sign = and {bits} {name}.bits, {-1 << leaf.bits - 1}"
    yield f"{name}.kept = select i1 {name}.tiny, {bits} {name}.sign, {bits} {name}.bits"
    yield f"{name} = bitcast {bits} {name}.kept to {kind}"


def _load_operands(operands: tuple[Type, ...], flushed: frozenset[str]) -> Iterator[str]:
    array = 0
    for letter, operand in zip(OPERAND_NAMES, operands, strict=False):
        kind, whole = spelling(operand), "poison"
        for position, (_, leaf) in enumerate(operand.leaves):
            yield _element_pointer(array, leaf)
            yield f"%raw{array} = load {leaf.spelling}, ptr %at{array}, align 1"
            yield from _flush(f"%in{array}", f"%raw{array}", leaf, flushed)
            if isinstance(operand, Vector):
                element = f"{leaf.spelling} %in{array}"
                yield f"%part{array} = insertelement {kind} {whole}, {element}, i32 {position}"
            whole = f"%part{array}" if isinstance(operand, Vector) else f"%in{array}"
            array += 1
        yield f"%{letter} = bitcast {kind} {whole} to {kind}"


def _store_result(result: Type, first_array: int, flushed: frozenset[str]) -> Iterator[str]:
    kind = spelling(result)
    for position, (_, leaf) in enumerate(result.leaves):
        array = first_array + position
        if isinstance(result, Vector):
            yield f"%raw{array} = extractelement {kind} %result, i32 {position}"
        elif isinstance(result, Struct):
            yield f"%raw{array} = extractvalue {kind} %result, {position}"
        else:
            yield f"%raw{array} = bitcast {kind} %result to {kind}"
        yield from _flush(f"%out{array}", f"%raw{array}", leaf, flushed)
        widen = "zext" if leaf.bits < leaf.size * 8 else "bitcast"
        yield f"%wide{array} = {widen} {leaf.spelling} %out{array} to {_container(leaf)}"
        yield _element_pointer(array, leaf)
        yield f"store {_container(leaf)} %wide{array}, ptr %at{array}, align 1"

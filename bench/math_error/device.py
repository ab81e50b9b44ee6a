"""Kernels that apply math functions to rows of arguments, for any of the libraries' names."""

import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from bench.math_error.arguments import ROW_LENGTH, Rows, input_types
from scripts.mathlib.formats import FORMATS
from scripts.mathlib.functions import Function, Parameter
from scripts.mathlib.sources import declaration, nv_name, ocml_interface, spelt

from devlibs import Multilib

GROUP_SIZE = 256
SLOTS = 8  # Of 8 bytes each, for a work-item's arguments and then its results.

_PRELUDE = f"""#ifdef __NVPTX__
#define KERNEL __attribute__((nvptx_kernel)) void
#define ITEM (__nvvm_read_ptx_sreg_ctaid_x() * {GROUP_SIZE} + __nvvm_read_ptx_sreg_tid_x())
#else
#define KERNEL __attribute__((amdgpu_kernel)) void
#define ITEM (__builtin_amdgcn_workgroup_id_x() * {GROUP_SIZE} + __builtin_amdgcn_workitem_id_x())
#endif
#define GLOBAL __attribute__((address_space(1)))
#define PRIVATE __attribute__((address_space(5)))
#define SLOT(T, n) (*(GLOBAL T *)(slots + (unsigned long)ITEM * {SLOTS} + n))
"""


class Call(NamedTuple):
    """A function of the table, under some library's name for it."""

    function: Function
    type: str
    symbol: str

    @property
    def kernel(self) -> str:
        return f"k_{self.symbol}"

    @property
    def interface(self) -> tuple[str, list[Parameter]]:
        if self.symbol.startswith("__ocml"):
            return ocml_interface(self.function)
        return self.function.result, self.function.parameters

    @property
    def result_types(self) -> list[str]:
        result, parameters = self.interface
        outputs = [p.type.split()[-2] for p in parameters if p.is_output]
        return [result] * (result != "void") + outputs

    def source(self) -> str:
        real, (result, parameters) = FORMATS[self.type].c_type, self.interface
        first_output = result != "void"
        arguments, outputs = [], []
        for n, parameter in enumerate(parameters):
            if parameter.is_output:
                arguments.append(f"({parameter.type})&r{first_output + len(outputs)}")
                outputs.append(parameter)
            elif parameter.name == "count":
                arguments.append(str(ROW_LENGTH))
            elif parameter.name == "vector":
                arguments.append(
                    f"(T[]){{{', '.join(f'SLOT(T, {n})' for n in range(ROW_LENGTH))}}}"
                )
            else:
                arguments.append(f"SLOT({parameter.type}, {n})")
        results = list(enumerate(self.result_types))
        body = [
            *(f"{type_} r{n};" for n, type_ in results),
            f"{'r0 = ' * first_output}{self.symbol}({', '.join(arguments)});",
            *(f"SLOT({type_}, {ROW_LENGTH + n}) = r{n};" for n, type_ in results),
        ]
        return f"{declaration(result, self.symbol, parameters, real)};\n" + kernel(
            self.kernel, spelt(" ".join(body), real)
        )


def kernel(name: str, body: str) -> str:
    return f"KERNEL {name}(GLOBAL long *slots) {{ {body} }}"


def ours(function: Function, type_: str) -> Call:
    return Call(function, type_, f"dl_{function.name}_{type_}")


def ocml(function: Function, type_: str) -> Call | None:
    names = function.names_in("ocml")
    return Call(function, type_, f"__ocml_{names[0]}_{type_}") if names else None


def libdevice(function: Function, type_: str) -> Call | None:
    names = function.names_in("nv")
    return Call(function, type_, nv_name(names[0], type_)) if names else None


def linked(
    libs: Multilib, sources: Iterable[str], cpu: str, wave: int | None = None, **options: Any
) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "kernels.c")
        source.write_text("\n".join([_PRELUDE, *sources]))
        return libs.link(source, cpu, wave, flags=["-fno-builtin"], **options)


def results(call: Call, rows: Rows, launch: Any) -> list[np.ndarray]:
    """`launch(kernel, slots, groups)` runs the call's kernel."""
    groups = -(-len(rows) // GROUP_SIZE)
    slots = np.zeros((groups * GROUP_SIZE, SLOTS), np.int64)

    def column(n: int, dtype: str) -> np.ndarray:
        return slots.view(dtype)[: len(rows), n * 8 // np.dtype(dtype).itemsize]

    for n, dtype in enumerate(input_types(call.function, call.type)):
        column(n, dtype)[:] = rows[:, n]
    launch(call.kernel, slots, groups)
    dtypes = {"T": FORMATS[call.type].dtype, "int": "int32", "__INT64_TYPE__": "int64"}
    return [column(ROW_LENGTH + n, dtypes[type_]) for n, type_ in enumerate(call.result_types)]

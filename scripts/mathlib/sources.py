"""The C that is generated from the table: the header, the f16 forms and other libraries' names."""

import re
from collections.abc import Iterator
from textwrap import fill

from scripts.mathlib.formats import F32, FORMATS
from scripts.mathlib.functions import FAMILIES, FUNCTIONS, Function, Parameter, serving

NOTICE = "Generated from scripts/mathlib/functions.py by `python -m scripts.mathlib`; do not edit."
# Going through f32 would give these the wrong result.
WRITTEN_FOR_F16 = ("fma", "nextafter")

_HEADER_START = f"""\
// Math in f16, f32 and f64. docs/library-math.md describes each function and its error bound.
// {NOTICE}
#ifndef DEVLIBS_MATH_H
#define DEVLIBS_MATH_H

#if defined(__HIP__) || defined(__CUDA__)
#define DL_MATH_WITH_POINTERS __attribute__((device, nothrow))
#else
#define DL_MATH_WITH_POINTERS __attribute__((nothrow))
#endif
#define DL_MATH DL_MATH_WITH_POINTERS __attribute__((const))

// Before OpenCL 2.0 there is no pointer that can reach every kind of memory.
#if !defined(__OPENCL_C_VERSION__) || defined(__opencl_c_generic_address_space)
#define DL_IF_POINTERS(declaration) declaration;
#else
#define DL_IF_POINTERS(declaration)
#endif

#ifdef __FLT16_MANT_DIG__
__extension__ typedef _Float16 dl_f16;
#endif

#ifdef __cplusplus
extern "C" {{
#endif
"""
_HEADER_END = """
#ifdef __cplusplus
}
#endif

#undef DL_MATH
#undef DL_MATH_WITH_POINTERS
#undef DL_IF_POINTERS
#endif
"""


def spelt(type_: str, real: str) -> str:
    return re.sub(r"\bT\b", real, type_)


def declaration(result: str, name: str, parameters: list[Parameter], real: str) -> str:
    listed = ", ".join(f"{each.type} {each.name}".replace("* ", "*") for each in parameters)
    return spelt(f"{result} {name}({listed})", real)


def _ours(function: Function, type_: str) -> str:
    real = "dl_f16" if type_ == "f16" else FORMATS[type_].c_type
    return declaration(function.result, f"dl_{function.name}_{type_}", function.parameters, real)


def _call(function: Function, type_: str, arguments: list[str] | None = None) -> str:
    listed = ", ".join(arguments or [each.name for each in function.parameters])
    return f"dl_{function.name}_{type_}({listed})"


def _definition(declared: str, *statements: str) -> str:
    line = f"{declared} {{ {' '.join(statements)} }}"
    if len(line) <= 100 and len(statements) == 1:
        return line
    return "\n  ".join([f"{declared} {{", *statements]) + "\n}"


def _forwarding(function: Function, type_: str, name: str, real: str = "") -> str:
    real = real or FORMATS[type_].c_type
    callee = function if type_ == "f16" else serving(function, type_)
    arguments = [
        f"({spelt(each.type, FORMATS[type_].c_type)}){each.name}"
        if real == "long double" and "T *" in each.type
        else each.name
        for each in function.parameters
    ]
    call = f"{'' if function.result == 'void' else 'return '}{_call(callee, type_, arguments)};"
    return _definition(declaration(function.result, name, function.parameters, real), call)


def _source(purpose: str, definitions: Iterator[str], *preamble: str) -> str:
    lines = [f"// {purpose}", f"// {NOTICE}", "#include <devlibs/math.h>", *preamble, ""]
    return "\n".join([*lines, *definitions]) + "\n"


def header() -> str:
    def declared(function: Function, type_: str) -> str:
        if "*" in function.signature:
            return f"DL_IF_POINTERS(DL_MATH_WITH_POINTERS {_ours(function, type_)})"
        return f"DL_MATH {_ours(function, type_)};"

    lines = []
    for function in (function for family in FAMILIES for function in family.functions):
        lines += ["", fill(function.summary, 100, initial_indent="// ", subsequent_indent="// ")]
        lines += [declared(function, type_) for type_ in function.types if type_ != "f16"]
    lines += ["", "// The same in f16.", "#ifdef __FLT16_MANT_DIG__"]
    lines += [declared(each, "f16") for each in FUNCTIONS.values() if "f16" in each.types]
    return _HEADER_START + "\n".join([*lines, "#endif"]) + "\n" + _HEADER_END


def _through_f32(function: Function) -> str:
    outputs = [each.name for each in function.parameters if each.type == "T *"]
    arguments = [f"&wide_{p.name}" if p.name in outputs else p.name for p in function.parameters]
    call = _call(serving(function, "f32"), "f32", arguments)
    if not outputs:
        return _definition(_ours(function, "f16"), f"return {call};")
    returns = function.result != "void"
    return _definition(
        _ours(function, "f16"),
        f"float {', '.join(f'wide_{name}' for name in outputs)};",
        f"{'float result = ' * returns}{call};",
        *(f"*{name} = wide_{name};" for name in outputs),
        *(["return result;"] * returns),
    )


def f16_forms() -> str:
    wanted = (f for f in FUNCTIONS.values() if "f16" in f.types and f.name not in WRITTEN_FOR_F16)
    return _source("The f16 functions that round an f32 result.", map(_through_f32, wanted))


def other_names(library: str) -> Iterator[tuple[Function, str, str]]:
    """Each function, type and name without its suffix. `serving` gives what a name calls."""
    for function in FUNCTIONS.values():
        if not function.name.startswith("short_"):
            for name in function.names_in(library):
                yield from ((function, type_, name) for type_ in function.types)


def c_name(name: str, suffix: str) -> str:
    return re.sub("(_r)?$", rf"{suffix}\1", name, count=1)


def c_names() -> str:
    def definitions() -> Iterator[str]:
        for function, type_, name in other_names("c"):
            if type_ != "f16":
                yield _forwarding(function, type_, c_name(name, "f" * (type_ == "f32")))
            if type_ == "f64":
                yield _forwarding(function, type_, c_name(name, "l"), "long double")

    same = '_Static_assert(sizeof(long double) == sizeof(double), "the l forms are the f64 ones");'
    return _source("The names of C's <math.h>.", definitions(), "", same)


def nv_name(name: str, type_: str) -> str:
    return f"__nv_{name}{'f' * (type_ == F32.name)}"


def nv_names() -> str:
    wanted = (each for each in other_names("nv") if each[1] != "f16")
    definitions = (_forwarding(f, type_, nv_name(name, type_)) for f, type_, name in wanted)
    return _source("libdevice's names for the math library.", definitions)


def ocml_interface(function: Function) -> tuple[str, list[Parameter]]:
    """ocml's outputs go through pointers to private memory, and its `sincos` returns the sine."""
    kept = [each for each in function.parameters if each.name != "sine"]
    private = [p._replace(type=f"PRIVATE {p.type}") if p.is_output else p for p in kept]
    return function.result.replace("void", "T"), private


def _ocml_definition(function: Function, type_: str, name: str) -> str:
    symbol = f"__ocml_{name}_{type_}"
    if not any(each.is_output for each in function.parameters):
        return _forwarding(function, type_, symbol)
    real, returns_sine = FORMATS[type_].c_type, function.result == "void"
    result, private = ocml_interface(function)
    arguments = [
        "&sine" if p.name == "sine" else f"({spelt(p.type, real)})" * p.is_output + p.name
        for p in function.parameters
    ]
    call = _call(function, type_, arguments)
    body = [f"{real} sine;", f"{call};", "return sine;"] if returns_sine else [f"return {call};"]
    return _definition(declaration(result, symbol, private, real), *body)


def _ocml_pair(function: Function, name: str) -> str:
    """The form for two f16 values at once."""
    first, second = (
        _call(function, "f16", [f"{each.name}[{n}]" for each in function.parameters])
        for n in (0, 1)
    )
    pairs = [each._replace(type=each.type.replace("int", "int2")) for each in function.parameters]
    declared = declaration("T", f"__ocml_{name}_2f16", pairs, "half2")
    return _definition(declared, f"return (half2){{{first}, {second}}};")


def ocml_names() -> str:
    def definitions() -> Iterator[str]:
        for function, type_, name in other_names("ocml"):
            yield _ocml_definition(function, type_, name)
            is_plain = function.result == "T" and "*" not in function.signature
            if type_ == "f16" and is_plain and "len" not in name:
                yield _ocml_pair(function, name)

    return _source("ocml's names for the math library.", definitions(), "", '#include "types.h"')

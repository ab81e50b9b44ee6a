"""A generated OpenCL project in the shape of ROCm's device libraries, for devlibs and for CMake.

It has three libraries and 600 files, all compiled with the full default header:

    math      400 small files that open with one of three large headers; a tenth ask the ISA version
    lanes      50 files of cross-lane and atomic code, by wave size and ISA, some pinned to features
    builtins  150 files of overloaded vector wrappers, one of them holding 6,000 functions

Four files have flags of their own, and the largest library has three builds for each wave size.
"""

import random
from itertools import product
from pathlib import Path

from devlibs.targets.presets import preset

LIBRARIES = {"math": [], "lanes": [], "builtins": ["math", "lanes"]}
FLAGS = "-Xclang -cl-std=CL2.0 -Xclang -finclude-default-header -cl-no-stdinc -Werror"
FLOATS = {"half": 16, "float": 32, "double": 64}
INTEGERS = ["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong"]
WIDTHS = ["", "2", "3", "4", "8", "16"]
OWN_FLAGS = {
    "math": {"m0_f32": "-fapprox-func", "m2_f32": "-cl-fp32-correctly-rounded-divide-sqrt"},
    "lanes": {"lanes1": "-munsafe-fp-atomics", "lanes2": "-Xclang -target-feature -Xclang +dpp"},
}
SMALL_SOURCE = "libs/math/src/m1_f32.cl"

CONTROLS = """#pragma once
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
extern const __constant bool __oclc_wavefrontsize64, __oclc_finite_only_opt, __oclc_unsafe_math_opt;
extern const __constant int __oclc_ISA_version;
#define OVERLOAD __attribute__((overloadable, const))
"""
CMAKE = """cmake_minimum_required(VERSION 3.20)
project(generic NONE)
separate_arguments(flags UNIX_COMMAND "{flags} -O3 -x cl --target=amdgcn-amd-amdhsa -nogpulib")
list(APPEND flags -fvisibility=hidden -Xclang -mcode-object-version=none -emit-llvm -c)
{own_flags}
foreach(library {libraries})
  file(GLOB sources libs/${{library}}/src/*.cl)
  set(modules)
  foreach(source ${{sources}})
    get_filename_component(name ${{source}} NAME_WE)
    set(module ${{library}}-${{name}}.bc)
    add_custom_command(OUTPUT ${{module}} DEPENDS ${{source}} DEPFILE ${{module}}.d
      COMMAND clang-22 ${{flags}} ${{flags_of_${{name}}}} -I${{CMAKE_SOURCE_DIR}}/headers
              ${{source}} -o ${{module}} -MD -MF ${{module}}.d)
    list(APPEND modules ${{module}})
  endforeach()
  add_custom_command(OUTPUT ${{library}}.bc DEPENDS ${{modules}}
    COMMAND llvm-link-22 ${{modules}} -o ${{library}}.linked.bc
    COMMAND opt-22 ${{library}}.linked.bc -o ${{library}}.bc)
  add_custom_target(${{library}} ALL DEPENDS ${{library}}.bc)
endforeach()
"""


def generate(root: Path, scale: float = 1, seed: int = 0) -> None:
    """`scale` multiplies the number of files, and of functions in the large one."""
    chance = random.Random(seed)
    math = [
        (f"m{n}_f{bits}", kind) for n in range(round(133 * scale)) for kind, bits in FLOATS.items()
    ]
    lanes = [f"lanes{n}" for n in range(round(50 * scale))]
    files = {"headers/controls.h": CONTROLS, "headers/math.h": _math_header(math)}
    files |= {
        f"headers/math_{kind}.h": f'#include "math.h"\ntypedef {kind} real;\n' for kind in FLOATS
    }
    for number, (name, kind) in enumerate(math):
        files[f"libs/math/src/{name}.cl"] = _math(name, kind, number, chance)
    for number, name in enumerate(lanes):
        files[f"libs/lanes/src/{name}.cl"] = _lanes(name, number)
    for number in range(round(150 * scale)):
        stem = math[3 * number % len(math)][0].partition("_")[0]
        files[f"libs/builtins/src/wrap{number}.cl"] = _wrappers(
            number, stem, lanes[number % len(lanes)]
        )
    files["libs/builtins/src/conversions.cl"] = _conversions(max(1, round(10 * scale)))
    files["libs/builtins/src/by_isa.cl"] = (
        '#include "controls.h"\nint by_isa(int x) {\n'
        "  return x + (__oclc_ISA_version >= 10300) + (__oclc_ISA_version >= 12000);\n}\n"
    )
    for name, needs in LIBRARIES.items():
        own = {f"src/{stem}.cl": flags for stem, flags in OWN_FLAGS.get(name, {}).items()}
        files[f"libs/{name}/library.yaml"] = (
            f'sources: "src/*.cl"\ninclude: ../../headers\nflags: {FLAGS}\nneeds: {needs}\n'
            f"file_flags: {own}\n"
        )
    targets = dict.fromkeys(f"  {variant.cpu}: all\n" for variant in preset("default"))
    files["variants.yaml"] = "pipeline: {opt: 3}\ntargets:\n" + "".join(targets)
    lines = (f"set(flags_of_{n} {flags})" for own in OWN_FLAGS.values() for n, flags in own.items())
    files["CMakeLists.txt"] = CMAKE.format(
        flags=FLAGS, own_flags="\n".join(lines), libraries=" ".join(LIBRARIES)
    )
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def _math_header(functions: list[tuple[str, str]]) -> str:
    lines = [f"__attribute__((const)) {kind} {name}({kind});" for name, kind in functions]
    # As many again that nothing here defines, since a real header serves a wider library.
    lines += [
        f"{kind} other{n}_{kind}({kind}, int, __private {kind} *);"
        for n in range(150)
        for kind in FLOATS
    ]
    return '#pragma once\n#include "controls.h"\n' + "\n".join(lines) + "\n"


def _math(name: str, kind: str, number: int, chance: random.Random) -> str:
    steps = "".join(
        f"  p = step(p, r, (real){chance.uniform(-1, 1):.6f}f, &lost);\n"
        for _ in range(chance.randint(4, 40))
    )
    by_isa = f"  if (__oclc_ISA_version < {chance.choice([9000, 9006, 10100, 11000])}) p *= r;\n"
    return f"""#include "math_{kind}.h"
static real reduced(real x, int *quadrant) {{
  real whole = __builtin_elementwise_rint(x * (real){chance.random():.6f}f);
  *quadrant = (int)whole & 3;
  return x - whole;
}}
static real step(real p, real r, real c, real *lost) {{
  real product = p * r, sum = product + c;
  *lost = *lost * r + __builtin_elementwise_fma(p, r, -product) + (c - (sum - product));
  return sum;
}}
real {name}(real x) {{
  int quadrant;
  real r = reduced(x, &quadrant), p = 1, lost = 0;
  if (__oclc_unsafe_math_opt) return r;
{steps}{by_isa if number % 10 == 0 else ""}  p = quadrant & 1 ? -p : p + lost;
  if (!__oclc_finite_only_opt) p = __builtin_isinf(x) ? x : p;
  return p;
}}
"""


def _lanes(name: str, number: int) -> str:
    text = """#include "controls.h"
__attribute__((target("gfx10-insts"))) static int across_rows(int x) {
  return __builtin_amdgcn_permlanex16(x, x, -1, -1, 0, 0);
}
__attribute__((target("dpp"))) static int across_halves(int x) {
  return __builtin_amdgcn_update_dpp(0, x, 0x142, 15, 15, 0);
}
"""
    for step, operator in enumerate("+^|&*-+^"):
        cross_lane = f"""x {operator}= __builtin_amdgcn_ds_swizzle(x, {0x1F + ((step + 1) << 10)});
  x {operator}= __oclc_ISA_version >= 10000 ? across_rows(x) : across_halves(x);
  if (__oclc_wavefrontsize64) x {operator}= __builtin_amdgcn_readlane(x, 63);"""
        atomic = f"for (int i = 0; i < x; i++) x {operator}= __sync_fetch_and_add(p + i, {number});"
        body = atomic if number % 3 else cross_lane
        text += f"int {name}_{step}(int x, global int *p) {{\n  {body}\n  return x;\n}}\n"
    if number % 25 == 0:  # Most processors leave these out, and their callers with them.
        feature, call = (
            ("dot1-insts", "sdot4(x, x, 0, 0)") if number else ("s-memrealtime", "s_memrealtime()")
        )
        text += f'__attribute__((target("{feature}"))) '
        return text + f"int {name}(int x) {{ return __builtin_amdgcn_{call}; }}\n"
    return text + f"int {name}(int x) {{ return {name}_0(x, 0); }}\n"


def _wrappers(number: int, stem: str, lanes: str) -> str:
    text = (
        f'#include "math.h"\nint {lanes}(int);\nint vote{number}(int x) {{ return {lanes}(x); }}\n'
    )
    for (kind, bits), width, form in product(FLOATS.items(), WIDTHS, "ab"):
        parts = [f"x.s{lane:x}" for lane in range(int(width))] if width else ["x"]
        calls = ", ".join(f"{stem}_f{bits}({part})" for part in parts)
        chosen = f"x < 0 ? -wrap{number}a(-x) : x * wrap{number}a(x)"
        body = f"({kind}{width})({calls})" if form == "a" else chosen
        text += f"OVERLOAD {kind}{width} wrap{number}{form}({kind}{width} x) {{ return {body}; }}\n"
    return text


def _conversions(modes: int) -> str:
    text = '#include "controls.h"\n'
    kinds = [*INTEGERS, "float", "double"]
    for mode, to, source, width in product(range(modes), kinds, kinds, WIDTHS):
        vector = source + width
        low = f"__builtin_elementwise_max(x, ({vector}){mode})"
        value = f"__builtin_elementwise_min({low}, ({vector}){100 + mode})" if mode else "x"
        converted = f"__builtin_convertvector({value}, {to}{width})" if width else f"({to}){value}"
        text += f"OVERLOAD {to}{width} to_{to}{width}_{mode}({vector} x) "
        text += f"{{ return {converted}; }}\n"
    return text

"""LLVM's math intrinsics and C's <math.h>, through code generation and against mpmath."""

import ctypes
import os
import re
import sys
from fractions import Fraction
from importlib.metadata import files

import mpmath as mp
import numpy as np
import pytest
from llvmlite import ir

from devlibs import Multilib, simulate
from devlibs.llvm.toolchain import Toolchain
from support import CHECKOUT, Project, run

LANES = 32
TYPES = {"half": np.float16, "float": np.float32, "double": np.float64}


def nearest(x):
    return mp.mpf(round(Fraction(float(x))))


def away(x):
    return mp.sign(x) * mp.floor(abs(x) + 0.5)


def truncated(x):
    return mp.sign(x) * mp.floor(abs(x))


# What each function returns, then what it writes. y is a float, and n a small integer.
REFERENCE = {
    **{name: getattr(mp, name) for name in ["acos", "acosh", "asin", "asinh", "atan", "atanh", "ceil", "cos", "cosh", "erf", "erfc", "exp", "expm1", "floor", "log", "log10", "log1p", "sin", "sinh", "sqrt", "tan", "tanh"]},
    **dict.fromkeys(("rint", "nearbyint", "roundeven", "lrint", "llrint"), nearest),
    **dict.fromkeys(("round", "lround", "llround"), away),
    **dict.fromkeys(("fmax", "maxnum", "maximum", "maximumnum"), lambda x, y: max(x, y)),
    **dict.fromkeys(("fmin", "minnum", "minimum", "minimumnum"), lambda x, y: min(x, y)),
    **dict.fromkeys(("fmod", "frem"), lambda x, y: x - y * truncated(x / y)),
    **dict.fromkeys(("ldexp", "scalbn", "scalbln"), lambda x, n: x * 2**n),
    **dict.fromkeys(("logb", "ilogb"), lambda x: mp.frexp(x)[1] - 1),
    **dict.fromkeys(("fma", "fmuladd"), lambda x, y, z: x * y + z),
    **dict.fromkeys(("nextafter", "nexttoward", "nan"), None),
    "atan2": lambda x, y: mp.atan2(x, y),
    "canonicalize": lambda x: x,
    "cbrt": lambda x: mp.sign(x) * mp.cbrt(abs(x)),
    "copysign": lambda x, y: abs(x) * mp.sign(y),
    "exp10": lambda x: 10**x,
    "exp2": lambda x: 2**x,
    "fabs": abs,
    "fdim": lambda x, y: max(x - y, 0),
    "frexp": mp.frexp,
    "hypot": lambda x, y: mp.hypot(x, y),
    "lgamma": mp.loggamma,
    "log2": lambda x: mp.log(x, 2),
    "modf": lambda x: (x - truncated(x), truncated(x)),
    "pow": lambda x, y: x**y,
    "powi": lambda x, n: x**n,
    "remainder": lambda x, y: x - y * mp.nint(x / y),
    "remquo": lambda x, y: (x - y * mp.nint(x / y), mp.nint(x / y)),
    "sincos": lambda x: (mp.sin(x), mp.cos(x)),
    "sincospi": lambda x: (mp.sinpi(x), mp.cospi(x)),
    "tgamma": mp.gamma,
    "trunc": truncated,
}  # fmt: skip
DOMAINS = {
    (-1, 1): "acos asin atanh",
    (3, 7): "acosh lgamma log log10 log1p log2 pow sqrt tgamma",
    (-9000, 9000): "cos sin sincos tan fmod frem remainder",  # The hardware's sine fails here.
}
ULPS = {"erfc": 6, "tgamma": 16, "lgamma": 8, "powi": 6}  # The vendors' bounds. Others get 4.


def arguments_for(name, kind):
    chance = np.random.default_rng(1)
    low, high = next((d for d, names in DOMAINS.items() if name in names.split()), (-3.9, 3.9))
    x, y, z = (chance.uniform(*d, LANES).astype(kind) for d in ((low, high), (0.7, 3), (20, 30)))
    return {"x": x, "y": y, "z": z, "n": chance.integers(-3, 4, LANES)}


def check(name, kind, given, parameters, results):
    if name == "nan":
        assert np.isnan(results[0]).all()
    elif not REFERENCE[name]:
        assert (results[0] == np.nextafter(given["x"], given["y"])).all(), name
    with mp.workprec(200):
        for lane in range(LANES if REFERENCE[name] else 0):
            exact = REFERENCE[name](*(mp.mpf(float(given[p][lane])) for p in parameters))
            for found, wanted in zip(
                results, exact if isinstance(exact, tuple) else [exact], strict=False
            ):
                allowed = ULPS.get(name, 4) * float(np.spacing(abs(kind(float(wanted)))))
                assert abs(found[lane] - wanted) <= allowed, (name, kind, given["x"][lane])


@pytest.fixture(scope="module", params=["gfx1100", "sm_90"])
def vendor(request, tmp_path_factory):
    """A processor, and its vendor's math library alone."""
    if request.param == "gfx1100":
        return request.param, Multilib(request.getfixturevalue("rocm_dist"))
    (path,) = (file.locate() for file in files("nvidia-nvvm") if file.name == "libdevice.10.bc")
    project = Project(tmp_path_factory.mktemp("libdevice")).matrix("sm_90: 32")
    project.write("libs/device/library.yaml", f"sources: [{path}]")
    project.build()
    return request.param, Multilib(project.dist)


def walk(vendor, source, calls, kind, **options):
    """Each call has its own rows of x, y, z and n, and writes two rows of doubles."""
    cpu, libs = vendor
    given = {name: arguments_for(name, kind) for name in calls}
    inputs = np.array([[each[p] for p in "xyzn"] for each in given.values()], np.float64)
    outputs = np.zeros((len(calls), 2, LANES))
    stages = []
    assert libs.link(source, cpu, emit="asm", on_stage=lambda _, ir: stages.append(ir), **options)
    simulate.run(stages[-1].encode(), inputs, outputs, group_size=LANES)
    for (name, parameters), results in zip(calls.items(), outputs, strict=True):
        check(name, kind, given[name], parameters, results)


def math_intrinsics():
    """LLVM's own that C's library has a function for, or that have a strict form."""
    llvm, libm = ctypes.CDLL(Toolchain.find().engine.path), ctypes.CDLL("libm.so.6")
    llvm.LLVMIntrinsicGetName.restype = ctypes.c_char_p
    spelled = (llvm.LLVMIntrinsicGetName(n, ctypes.byref(ctypes.c_size_t())) for n in range(1, 999))
    names = {name.decode().removeprefix("llvm.") for name in spelled}
    strict = {name.removeprefix("experimental.constrained.") for name in names if "constr" in name}
    not_math = ("abs", "memcpy", "memmove", "memset", "sigsetjmp")
    found = {n for n in names if (n in strict or hasattr(libm, n)) and n not in not_math}
    return sorted(found | {"frem", "maximumnum", "minimumnum", "sincospi"})


def intrinsic_kernel(cpu, calls, kind, width):
    def shaped(element):
        return f"<{width} x {element}>" if width else element

    def converted(value, old, new):
        cast = "sitofp" if old[0] == "i" else "fptosi" if new[0] == "i" else None
        cast = cast or ("bitcast" if old == new else "fpext" if new == "double" else "fptrunc")
        return f"{cast} {shaped(old)} {value} to {shaped(new)}"

    register = "amdgcn.workitem.id.x" if cpu.startswith("gfx") else "nvvm.read.ptx.sreg.tid.x"
    lines = [f"%id = call i32 @llvm.{register}()", f"%first = mul i32 %id, {width or 1}"]
    lines.append(f"%lane = urem i32 %id, {LANES // (width or 1)}")
    lines.append(f"%at = mul i32 %lane, {width or 1}")
    lines += ["%in = getelementptr double, ptr %inputs, i32 %at"]
    lines += ["%out = getelementptr double, ptr %outputs, i32 %at"]
    lines += [
        "%active = icmp eq i32 %first, %at",
        "br i1 %active, label %work, label %done",
        "work:",
    ]
    for number, (name, parameters) in enumerate(calls.items()):
        passed = []
        for p in parameters:
            element, v = "i32" if p == "n" else kind, f"%{p}{number}"
            lines += [
                f"{v}.at = getelementptr double, ptr %in, i32 {(number * 4 + 'xyzn'.index(p)) * LANES}",
                f"{v}.read = load {shaped('double')}, ptr {v}.at, align 8",
                f"{v} = {converted(f'{v}.read', 'double', element)}",
            ]
            passed.append(f"{shaped(element)} {v}")
        if name == "powi" and width:  # Its exponent is a scalar.
            lines.append(f"%e{number} = extractelement {passed[1]}, i32 0")
            passed[1] = f"i32 %e{number}"
        results = {"frexp": [kind, "i32"]}.get(name) or [kind] * (
            1 + name.startswith(("modf", "sincos"))
        )
        results = ["i64"] if re.fullmatch(r"ll?r(int|ound)", name) else results
        whole = f"{{{', '.join(map(shaped, results))}}}" if len(results) > 1 else shaped(results[0])
        call = f"call {whole} @llvm.{name}({', '.join(passed)})"
        lines.append(
            f"%r{number} = " + (f"frem {passed[0]}, %y{number}" if name == "frem" else call)
        )
        for part, element in enumerate(results):
            value, v = f"%r{number}", f"%r{number}.{part}"
            if len(results) > 1:
                lines.append(f"{v} = extractvalue {whole} {value}, {part}")
                value = v
            lines += [
                f"{v}.wide = {converted(value, element, 'double')}",
                f"{v}.at = getelementptr double, ptr %out, i32 {(number * 2 + part) * LANES}",
                f"store {shaped('double')} {v}.wide, ptr {v}.at, align 8",
            ]
    convention = "amdgpu_kernel" if cpu.startswith("gfx") else "ptx_kernel"
    opening = f"define {convention} void @k(ptr %inputs, ptr %outputs) {{"
    return "\n".join([opening, *lines, "br label %done", "done:", "ret void", "}"])


def parameters_of(name):
    code = getattr(REFERENCE[name], "__code__", None)
    names = code.co_varnames[: code.co_argcount] if code and code.co_name == "<lambda>" else "x"
    return "xy" if name.startswith("next") else "".join(names)


@pytest.mark.real_tools
@pytest.mark.parametrize("kind", TYPES)
@pytest.mark.parametrize(("width", "opt"), [(None, 0), (None, 3), (2, 1)])
def test_every_math_intrinsic(vendor, kind, width, opt):
    # One exponent serves all of a vector's lanes, and LLVM has no llround of a vector.
    names = [n for n in math_intrinsics() if not (width and n in ("powi", "llround"))]
    assert {"atan2", "exp10", "lrint", "modf", "sin", "sincos", "tanh"} < set(names)
    calls = {name: parameters_of(name) for name in names}
    walk(vendor, intrinsic_kernel(vendor[0], calls, kind, width), calls, TYPES[kind], opt=opt)


@pytest.mark.real_tools
@pytest.mark.parametrize(("kind", "suffix"), [("float", "f"), ("double", ""), ("double", "l")])
def test_every_function_of_math_h(vendor, tmp_path, kind, suffix):
    header = run("clang-22", "-std=c11", "-E", "-P", "-xc", "-", input="#include <math.h>")
    declared = re.findall(r"extern ([\w ]+?) ([a-z]\w+) (\([^)]*\))", header)
    prototypes = {name: f"{result} {name}{rest};" for result, name, rest in declared}
    names = [name for name in prototypes if name + "f" in prototypes and name + "l" in prototypes]
    assert len(names) == 57  # As in the standard.
    calls, body = {name: parameters_of(name) for name in names}, []
    for number, (name, parameters) in enumerate(calls.items()):
        passed = [f"in[{(number * 4 + 'xyzn'.index(p)) * LANES}]" for p in parameters]
        passed = ['""'] if name == "nan" else passed
        written = re.search(r", ([\w ]+) \*", prototypes[name + suffix])
        call = f"{name}{suffix}({', '.join(passed + ['&w'] * bool(written))})"
        row = number * 2 * LANES
        body.append(
            f"{{ {written[1] if written else 'int'} w = 0; out[{row}] = {call}; out[{row + LANES}] = w; }}"
        )
    is_amd = vendor[0].startswith("gfx")
    lane = "__builtin_amdgcn_workitem_id_x()" if is_amd else "__nvvm_read_ptx_sreg_tid_x()"
    (source := tmp_path / "k.c").write_text(
        "\n".join(prototypes[name + suffix] for name in names)
        + f"__attribute__(({'amdgpu' if is_amd else 'nvptx'}_kernel)) void k(double *in, double *out)"
        + f"{{ in += {lane}; out += {lane}; {' '.join(body)} }}"
    )
    flags = [] if suffix == "l" else ["-fno-builtin"]  # Calls as such, and as clang rewrites them.
    walk(vendor, source, calls, TYPES[kind], flags=flags)


@pytest.mark.real_tools
@pytest.mark.parametrize("kind", ["float", "double"])
def test_conversions_of_128_bits(vendor, kind):
    cpu, libs = vendor
    source = f"""
    define {"amdgpu" if cpu.startswith("gfx") else "ptx"}_kernel void @k(ptr %n, ptr %x) {{
      %i = load i128, ptr %n, align 8
      %f = load {kind}, ptr %x
      %signed = sitofp i128 %i to {kind}
      %unsigned = uitofp i128 %i to {kind}
      %saturated = call i128 @llvm.fptosi.sat({kind} %f)
      %positive = call i128 @llvm.fptoui.sat({kind} %f)
      store i128 %saturated, ptr %n, align 8
      %n1 = getelementptr i128, ptr %n, i32 1
      store i128 %positive, ptr %n1, align 8
      store {kind} %signed, ptr %x
      %x1 = getelementptr {kind}, ptr %x, i32 1
      store {kind} %unsigned, ptr %x1
      ret void
    }}"""
    assert libs.link(source, cpu, emit="asm")
    linked, bits = libs.link(source, cpu, emit="bitcode"), np.finfo(TYPES[kind]).nmant + 1
    halfway = 2**100 + 2 ** (100 - bits)
    integers = [0, 7, -(2**100) - 1, 2**64 + 1, halfway, halfway + 1, -(2**127), 2**127 - 1]
    floats = [0.5, -2.5, 3e19, -1.5e30, 2e38, -3e38, np.inf, np.nan]
    for integer, value in zip(integers, np.array(floats, TYPES[kind]), strict=True):
        n = np.frombuffer((integer % 2**128).to_bytes(32, "little"), np.uint64).copy()
        simulate.run(linked, n, x := np.array([value, 0], TYPES[kind]), group_size=1)
        with mp.workprec(bits):
            rounded = [float(mp.mpf(integer)), float(mp.mpf(integer % 2**128))]
        with np.errstate(over="ignore"):
            assert (x == np.array(rounded, TYPES[kind])).all()
        whole = 0 if np.isnan(value) else int(min(float(value), 1e60))
        assert int.from_bytes(n[:2], "little", signed=True) == max(
            -(2**127), min(whole, 2**127 - 1)
        )
        assert int.from_bytes(n[2:], "little") == max(0, min(whole, 2**128 - 1))


@pytest.mark.real_tools
def test_the_zig_example(rocm_dist, tmp_path):
    path = f"{os.path.dirname(sys.executable)}:{os.environ['PATH']}"
    environment = os.environ | {
        "PATH": path,
        "DEVLIBS_PATH": str(rocm_dist),
        "ZIG_GLOBAL_CACHE_DIR": str(tmp_path),
    }
    run("sh", CHECKOUT / "examples/zig/build.sh", cwd=tmp_path, env=environment)
    assert "gfx1100 wave32" in run("devlibs", "check", tmp_path / "damped.hsaco", env=environment)
    libs = Multilib(rocm_dist)
    assert b"s_swappc" not in libs.link(tmp_path / "damped.bc", emit="asm")
    times = np.linspace(0.1, 900, LANES)
    simulate.run(
        libs.link(tmp_path / "damped.bc", emit="bitcode"), x := times.copy(), group_size=LANES
    )
    exact = [float(mp.sin(t) * mp.exp(t * -0.0078125) + mp.log(t)) for t in times]
    np.testing.assert_allclose(x, exact, rtol=1e-15)


@pytest.mark.real_tools
def test_a_kernel_from_llvmlite(vendor):
    cpu, libs = vendor
    module, f64 = ir.Module(), ir.DoubleType()
    kernel = ir.Function(module, ir.FunctionType(ir.VoidType(), [f64.as_pointer()]), "k")
    kernel.calling_convention = "amdgpu_kernel" if cpu.startswith("gfx") else "ptx_kernel"
    build = ir.IRBuilder(kernel.append_basic_block())
    erf = ir.Function(module, ir.FunctionType(f64, [f64]), "erf")
    sine = build.call(module.declare_intrinsic("llvm.sin", [f64]), [build.load(kernel.args[0])])
    build.store(build.frem(build.call(erf, [sine]), f64(0.5)), kernel.args[0])
    build.ret_void()
    assert libs.link(module, cpu)
    simulate.run(libs.link(module, cpu, emit="bitcode"), x := np.array([2.0]), group_size=1)
    np.testing.assert_allclose(x, float(mp.erf(mp.sin(2)) - 0.5), rtol=2e-15)

"""Which function serves a kernel's math, at what cost, and what is said when none does."""

import re

import pytest

from devlibs import LinkError, Multilib
from support import Project, refusal

KERNEL = "__attribute__((amdgpu_kernel)) void k"


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    """A set whose math is easy to tell from the real thing."""
    sources = {
        "c.c": """
            static volatile int calls;
            int count(void) { return calls; }
            float sinf(float x) { return 42; }
            float sinhf(float x) { return calls; }
            float expf(float x) { return 43; }
            double exp2(double x) { return 44; }
            float __ocml_sin_f32(float x) { return 45; }
            float __ocml_tan_f32(float x) { return 46; }
            int log(int x) { return 47; }""",
        "cos.ll": """
            define float @cosf(float %x) {
              %y = call float @llvm.cos.f32(float %x)
              %z = fadd float %y, 48.0
              ret float %z
            }""",
        "uses.c": "double decay(double x) { return __builtin_exp(x); }",
    }
    project = Project(tmp_path_factory.mktemp("own")).matrix("gfx1100: 32")
    project.library(sources).build()
    return project.dist


def linked_ir(dist, tmp_path, body, **options):
    declared = "int count(void); double decay(double); float cosf(float);"
    (tmp_path / "k.c").write_text(f"{declared} {KERNEL}(float *x, double *d) {{ {body}; }}")
    return Multilib(dist).link(tmp_path / "k.c", "gfx1100", emit="ir", **options).decode()


@pytest.mark.parametrize(
    ("body", "options", "expected"),
    [
        ("*x = __builtin_sinf(*x)", {}, "float 4.2"),
        ("*x = __builtin_sinf16(*x)", {}, "float 4.2"),
        ("*x = __builtin_expf(*x)", {}, "float 4.3"),
        ("*x = __builtin_tanf(*x)", {}, "float 4.6"),
        ("*d = __builtin_exp2(*d)", {}, "double 4.4"),
        # The optimiser makes this one powi, which needs no library.
        ("*d = __builtin_pow(*d, (int)*x)", {"flags": ["-ffast-math"]}, "fdiv"),
        ("for (int i = 0; i < 2; i++) d[i] = __builtin_exp(i)", {}, "0x4005BF0A8B145769"),
        ("*d = decay(1)", {}, "0x4005BF0A8B145769"),
        ("*x = __builtin_sinf(*x)", {"unsafe_math": True}, "afn float @llvm.sin.f32"),
        ("*x = __builtin_powf(*x, x[1])", {"flags": ["-fapprox-func"]}, "@llvm.pow.f32"),
        ("*x = __builtin_logf(*x)", {}, "@llvm.log.f32"),
    ],
)
def test_what_serves_a_call(own, tmp_path, body, options, expected):
    assert expected in linked_ir(own, tmp_path, body, **options)


@pytest.mark.parametrize("flags", [[], ["-fno-builtin"]])
def test_a_function_that_is_defined_by_its_intrinsic_means_the_hardware(own, tmp_path, flags):
    linked = linked_ir(own, tmp_path, "*x = cosf(*x)", flags=flags)
    assert linked.count("call afn float @llvm.cos") == linked.count("4.8") == 1


NEIGHBOURS = f"""
    __attribute__((noinline)) static float total(float *p, int n) {{
      float sum = 0;
      for (int i = 0; i < n; i++) sum += p[i] * p[n + i];
      return sum;
    }}
    __attribute__((minsize)) float small(float x) {{ return x * x; }}
    __attribute__((optnone, noinline)) float untouched(float x) {{ return x + 1 + 2; }}
    static int twice(int n) {{ return 2 * n; }}
    {KERNEL}_other(float *p, int n) {{ *p = total(p, twice(n)) + small(*p) + untouched(*p); }}
"""


@pytest.mark.parametrize("system_llvm", [False, pytest.param(True, marks=pytest.mark.real_tools)])
@pytest.mark.parametrize("argument", ["*x", "one()"])
def test_code_beside_the_math_is_optimised_once(own, tmp_path, system_llvm, argument):
    def link(body):
        source = f"{NEIGHBOURS} static double one(void) {{ return 1; }}"
        (tmp_path / "k.c").write_text(f"{source} {KERNEL}(double *x) {{ *x = {body}; }}")
        stages = []
        libs = Multilib(own, system_llvm=system_llvm)
        code = libs.link(
            tmp_path / "k.c", "gfx1100", emit="asm", on_stage=lambda *s: stages.append(s)
        )
        others = re.findall(r"(?s)Begin function (?!k\n).*?End function", code.decode())
        return sorted(re.sub(r"(BB|func_end|tmp)\d+", "", each) for each in others), stages

    alone, _ = link(argument)
    beside, stages = link(f"__builtin_exp2({argument})")
    assert len(alone) == 4 and beside == alone
    first, second = (ir for stage, ir in stages if stage == "default<O2>")
    assert "@twice(" in first and "@twice(" not in second and "deferred" not in second
    assert ("store double 2.0" in first) == (argument == "one()")


def test_math_that_needs_no_library_takes_one_run(own, tmp_path):
    (tmp_path / "k.c").write_text(f"{NEIGHBOURS} {KERNEL}(float *x) {{ *x = __builtin_sinf(*x); }}")
    stages = []
    Multilib(own).link(
        tmp_path / "k.c",
        "gfx1100",
        emit="ir",
        unsafe_math=True,
        on_stage=lambda s, _: stages.append(s),
    )
    assert stages.count("default<O2>") == 1


@pytest.mark.parametrize("opt", [0, 2])
def test_math_that_is_linked_late_shares_its_state(own, tmp_path, opt):
    linked = linked_ir(own, tmp_path, "*x = __builtin_sinhf(*x); *d = count()", opt=opt)
    assert len(re.findall(r"^@\S*calls", linked, re.M)) == 1
    assert len(re.findall(r"^define (?!internal)", linked, re.M)) == 1


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("*d = __builtin_log(*d)", r"k uses log in f64, which the GPU has no instruction for; .*__ocml_log_f64.*cmath"),
        ("*x = __builtin_powf(*x, x[1])", r"k uses pow in f32, which the GPU only approximates; .*--unsafe-math"),
        ("*d = __builtin_erf(*d)", r"k uses erf, .*no library defines erf or __ocml_erf_f64"),
        ("*(_Complex double *)d *= *(_Complex double *)x", r"k uses __muldc3, .*the compiler calls it.*builtins"),
        ("float __ocml_add_rtz_f32(float, float); *x = __ocml_add_rtz_f32(*x, 1)", "directed rounding.*--from-rocm"),
    ],
)  # fmt: skip
def test_what_nothing_supplies_is_named(own, tmp_path, body, expected):
    with pytest.raises(LinkError, match=expected) as refused:
        linked_ir(own, tmp_path, body)
    assert len(str(refused.value).partition(": ")[2]) < 300


def test_verify_names_it_too(own):
    assert "lib: decay uses exp in f64, which the GPU has no" in refusal("verify", "--dist", own)

"""Levels, switches, named passes and extension points."""

import os
import re

import pytest

from devlibs import InputError, LLVMError
from support import devlibs, refusal

from .kernels import GFX1100, SINE, ir, kernel

LOOP = kernel(
    """br label %loop
loop:
  %i = phi i32 [0, %0], [%next, %loop]
  store volatile i32 %i, ptr addrspace(1) %out
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 4
  br i1 %more, label %loop, label %done
done:""",
    attributes=GFX1100,
)
ATOMIC = kernel(
    """%id = call i32 @llvm.amdgcn.workitem.id.x()
  %old = atomicrmw add ptr addrspace(1) %out, i32 %id syncscope("agent") monotonic""",
    attributes=GFX1100,
)
PAIR = "__attribute__((amdgpu_kernel)) void k(float *__restrict a, float *__restrict b, int n)"


def c_kernel(tmp_path, text):
    (tmp_path / "k.c").write_text(text)
    return tmp_path / "k.c"


def test_levels(libs):
    calls = [ir(libs, SINE, mcpu="gfx1100", opt=opt).count("call float") for opt in range(4)]
    assert calls == [2, 0, 0, 0]


def test_the_inline_threshold(libs, tmp_path):
    helper = f"static void f(volatile int *p) {{ {'*p += 1; ' * 40} }}"
    source = c_kernel(
        tmp_path, helper + "__attribute__((amdgpu_kernel)) void k(int *p) { f(p); f(p + 1); }"
    )
    assert "@f(" not in ir(libs, source, mcpu="gfx1100")
    assert "@f(" in ir(libs, source, mcpu="gfx1100", inline_threshold=0)


def test_unrolling(libs):
    assert ir(libs, LOOP).count("store volatile") == 4
    assert ir(libs, LOOP, unroll=False).count("store volatile") == 1


def test_slp_vectorising(libs, tmp_path):
    source = c_kernel(tmp_path, PAIR + "{ a[0] = b[0] * b[2]; a[1] = b[1] * b[3]; }")
    assert "fmul <2 x float>" in ir(libs, source, mcpu="gfx90a")
    assert "fmul <2 x float>" not in ir(libs, source, mcpu="gfx90a", slp_vectorize=False)
    assert "fmul <2 x float>" not in ir(libs, source, mcpu="gfx90a", opt=1)
    assert "fmul <2 x float>" in ir(libs, source, mcpu="gfx90a", opt=1, slp_vectorize=True)


def test_loop_vectorising(libs, tmp_path):
    source = c_kernel(tmp_path, PAIR + "{ for (int i = 0; i < n; i++) *a += b[i] * b[i]; }")

    def vector_products(**switches):
        options = {"slp_vectorize": False, "unroll": False, "flags": ["-ffast-math"]}
        return ir(libs, source, mcpu="gfx90a", **options, **switches).count("fmul fast <2 x float>")

    assert vector_products() == vector_products(interleave=False) == 1
    assert vector_products(loop_vectorize=False) == 0


def test_the_targets_own_callbacks_run(libs):
    assert "amdgpu-no-dispatch-ptr" in ir(libs, LOOP)


def test_the_atomic_optimizer_never_leaks_into_the_next_call(libs):
    def assembly(**options):
        return libs.link(ATOMIC, emit="asm", **options).decode()

    default = assembly()
    assert "row_xmask" in assembly(atomic_optimizer="dpp")
    assert assembly() == default and "v_readlane" in default and "row_xmask" not in default
    assert "v_readlane" not in assembly(atomic_optimizer="none")
    assert assembly() == default


@pytest.mark.real_tools
def test_target_passes_by_name_with_parameters(libs):
    assert "update.dpp" in ir(libs, ATOMIC, passes="amdgpu-atomic-optimizer<strategy=dpp>,verify")
    with pytest.raises(LLVMError, match="unknown pass name 'no-such-pass'"):
        ir(libs, ATOMIC, passes="no-such-pass")


def test_target_passes_need_opt_and_say_so(small_dist, tmp_path):
    (tmp_path / "k.ll").write_text(ATOMIC)
    command = ("link", tmp_path / "k.ll", "--dist", small_dist, "-o", tmp_path / "k.o")
    no_tools = os.environ | {"PATH": "/nonexistent"}
    assert "needs opt from LLVM" in refusal(
        *command, "--passes", "amdgpu-atomic-optimizer", env=no_tools
    )
    devlibs(*command, "--atomic-optimizer", "dpp", "--passes", "instcombine,verify", env=no_tools)


def test_extension_points_run_in_order_with_functions_and_passes(libs):
    seen, stages = {}, []

    def note(point):
        return lambda text: seen.setdefault(point, text) and None

    def rename(text):
        return text.replace("@k(", "@renamed(")

    extensions = {
        "optimizer-last": [note("last"), "instnamer"],
        "optimizer-early": note("early"),
        "pipeline-start": [note("start"), rename],
    }
    linked = ir(
        libs,
        SINE,
        mcpu="gfx1100",
        extensions=extensions,
        on_stage=lambda stage, _: stages.append(stage),
    )
    assert list(seen) == ["start", "early", "last"]
    assert "@renamed(" in seen["early"] and "@sine" in seen["early"] and "@sine" not in seen["last"]
    assert "\nbb:" in linked
    assert [stage.split()[0] for stage in stages] == [
        *("kernel", "link", "pipeline-start", "pipeline-start", "always-inline", "optimizer-early"),
        *("default<O2>", "optimizer-last", "optimizer-last"),
    ]
    assert b"renamed.kd" in libs.link(SINE, "gfx1100", extensions={"pipeline-start": rename})


def test_a_wrong_extension(libs):
    with pytest.raises(InputError, match="did you mean optimizer-last"):
        libs.link(LOOP, extensions={"optimiser-last": "dce"})
    with pytest.raises(LLVMError, match="what <lambda> returned at pipeline-start: line 1"):
        libs.link(LOOP, extensions={"pipeline-start": lambda _: "nonsense"})
    with pytest.raises(ZeroDivisionError):
        libs.link(LOOP, extensions={"pipeline-start": lambda _: 1 / 0})
    assert libs.link(LOOP)


def test_the_command_prints_the_stages_and_saves_the_ir(small_dist, tmp_path):
    (tmp_path / "k.ll").write_text(LOOP)
    (tmp_path / "hooks.py").write_text("def five(ir):\n    return ir.replace(', 4\\n', ', 5\\n')")
    options = ("--pipeline-start", "hooks.py:five", "--stages", "stages", "-o", "out.ll")
    devlibs("link", "k.ll", "--dist", small_dist, *options, cwd=tmp_path)
    saved = sorted((tmp_path / "stages").iterdir())
    assert [path.name for path in saved] == [
        "01-kernel.ll",
        "02-link.ll",
        "03-pipeline-start.ll",
        "04-default-O2.ll",
    ]
    assert saved[-1].read_text() == (tmp_path / "out.ll").read_text()
    assert saved[-1].read_text().count("store volatile") == 5


ALLOCATING = """
void *dl_local_alloc(unsigned long, unsigned long), *words(int);
__attribute__((address_space(3))) void *__sycl_allocateLocalMemory(unsigned long, unsigned long);
__attribute__((always_inline)) void *bytes(int n) { return dl_local_alloc(n, 8); }
__attribute__((amdgpu_kernel)) void k(void *volatile *out, int n) {
  *out = dl_local_alloc(16, 16);
  *out = bytes(24);
  *out = bytes(24);
  *out = words(COUNT);
  *out = (void *)__sycl_allocateLocalMemory(64, 32);
}"""


@pytest.mark.parametrize("opt", [0, 2])
def test_each_local_allocation_becomes_its_own_variable(libs, tmp_path, opt):
    options = {"mcpu": "gfx1100", "opt": opt, "flags": ["-DCOUNT=10"]}
    linked = ir(libs, c_kernel(tmp_path, ALLOCATING), **options)
    variables = re.findall(r"addrspace\(3\) global \[(\d+) x i8\] poison, align (\d+)", linked)
    assert variables == [("16", "16"), ("24", "8"), ("24", "8"), ("40", "4"), ("64", "32")]
    assembly = libs.link(tmp_path / "k.c", emit="asm", **options).decode()
    assert int(re.search(r"group_segment_fixed_size (\d+)", assembly)[1]) >= 168


def test_a_size_that_is_not_constant(libs, tmp_path):
    with pytest.raises(InputError, match=r"k calls dl_local_alloc with a size .* not a constant"):
        libs.link(c_kernel(tmp_path, ALLOCATING), "gfx1100", flags=["-DCOUNT=n"])

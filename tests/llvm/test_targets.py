"""Our tables, held against the compiler's."""

import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

import pytest

from devlibs.errors import TargetError
from devlibs.llvm import back_end_trials, workers
from devlibs.llvm.engine import Machine
from devlibs.llvm.toolchain import Toolchain
from devlibs.targets import AMDGPU, PROCESSORS, Variant, feature_table
from devlibs.targets.features import (
    HARDWARE,
    IMPLICIT,
    dpp_feature,
    features_of,
    intrinsic_feature,
    is_settled_by_features,
)
from devlibs.targets.processors import known_to, processor_in_triple
from support import CHECKOUT, attempt, run

EVERY_AMD = [processor for processor in PROCESSORS.values() if processor.architecture is AMDGPU]
AMD = [processor for processor in EVERY_AMD if processor.name in known_to(22)]
AMDGCN = AMDGPU.triple
LLVM_23 = Path(os.environ.get("DEVLIBS_TEST_LLVM23", "DEVLIBS_TEST_LLVM23-is-not-set"))


def clang(triple, *arguments):
    command = (*Toolchain().compiler().driver, f"--target={triple}", "-nogpulib", *arguments)
    return attempt(*command, "-x", "c", "-", "-o", "-", input="void f(void) {}")


def each(function, items):
    with ThreadPoolExecutor(2) as threads:
        return dict(zip(items, threads.map(function, items), strict=True))


def test_the_processors_are_the_compilers():
    said = attempt(
        *Toolchain().compiler().driver[:2], f"--target={AMDGCN}", "--print-supported-cpus"
    )
    known = set(re.findall(r"^\s+(gfx\S+)$", said.stdout + said.stderr, re.M))
    assert known == {processor.name for processor in AMD} and len(known) == 53


def test_each_processors_features_and_default_wave_size():
    modules = each(lambda p: clang(AMDGCN, f"-mcpu={p.name}", "-S", "-emit-llvm").stdout, AMD)
    for processor, ir in modules.items():
        theirs = set(re.search(r'"target-features"="\+(.*?)"', ir)[1].split(",+"))
        assert theirs - HARDWARE == {f"wavefrontsize{processor.waves[0]}"}, processor.name
        # gfx950's back end has one feature that clang does not write.
        ours = features_of(processor) - IMPLICIT
        assert ours - theirs <= {"bf16-cvt-insts"} and theirs & HARDWARE <= ours, processor.name


def test_each_processors_wave_sizes():
    """The back end drops a function whose wave size the processor lacks."""
    for processor, wave in product(AMD, (32, 64)):
        attributes = f'"target-cpu"="{processor.name}" "target-features"="+wavefrontsize{wave}"'
        ir = f'target triple = "{AMDGCN}"\ndefine void @f() {attributes} {{ ret void }}'
        machine = Machine(AMDGCN, processor.name)
        is_kept = b"\nf:" in Toolchain().load(ir).emit(machine, 0, assembly=True)
        assert is_kept == (wave in processor.waves), (processor.name, wave)


@pytest.mark.real_tools
@pytest.mark.parametrize(
    "prefix", ["/usr/lib/llvm-19", "/usr/lib/llvm-22", LLVM_23], ids=["19", "22", "23"]
)
def test_which_llvm_knows_each_processor(prefix):
    toolchain = Toolchain(Path(prefix))
    assert toolchain.processors() & PROCESSORS.keys() == known_to(toolchain.major)


@pytest.mark.real_tools
def test_the_table_has_all_that_the_newest_llvm_has():
    amd = {name for name in Toolchain(LLVM_23).processors() if name.startswith("gfx")}
    assert amd == {processor.name for processor in EVERY_AMD}


def newest_clang_accepts(*arguments, action="-###"):
    command = (*Toolchain(LLVM_23).compiler().driver, "-nogpulib", *arguments, action)
    return "error: " not in attempt(*command, "-c", "-x", "c", "-", input="").stderr


@pytest.mark.real_tools
def test_each_processors_pins():
    def accepts(request):
        return newest_clang_accepts(f"--target={AMDGCN}", f"-mcpu={request[0].name}:{request[1]}+")

    requests = list(product(EVERY_AMD, ("sramecc", "xnack")))
    for (processor, feature), accepted in each(accepts, requests).items():
        assert accepted == (feature in processor.id_features), (processor.name, feature)


@pytest.mark.real_tools
def test_the_newest_processors_wave_sizes_and_families():
    for processor in (p for p in EVERY_AMD if p.isa_version >= 11500):
        cpu = f"-mcpu={processor.name}"
        has_64 = newest_clang_accepts(
            f"--target={AMDGCN}", cpu, "-mwavefrontsize64", action="-fsyntax-only"
        )
        assert has_64 == (64 in processor.waves), processor.name
        triples = [f"amdgpu{version}-amd-amdhsa" for version in ("11", "11.7", "12", "12.5", "13")]
        (covering,) = [
            t for t in triples if newest_clang_accepts(f"--target={t}", cpu, action="-fsyntax-only")
        ]
        assert processor_in_triple(covering) == (processor.family or processor.name)


@pytest.mark.real_tools
def test_the_feature_table_is_what_llvm_answers():
    script = "import processor_features as p, sys; print(p.table_from(sys.argv[1]), end='')"
    written = run(sys.executable, "-c", script, LLVM_23, cwd=CHECKOUT / "scripts")
    assert written == Path(feature_table.__file__).read_text()


SETTLED = """i32 workitem.id.x()|ptr addrspace(4) implicitarg.ptr()|i1 is.shared(ptr _)|void s.sleep(i32 1)
void s.barrier()|void wave.barrier()|i32 mbcnt.hi(i32 _, i32 _)|i64 ballot.i64(i1 _)
i64 readlane.i64(i64 _, i32 _)|float readfirstlane.f32(float _)|i32 ds.swizzle(i32 _, i32 31)
i32 ds.bpermute(i32 _, i32 _)|i64 update.dpp.i64(i64 _, i64 _, i32 1, i32 15, i32 15, i1 true)
i32 permlanex16.i32(i32 _, i32 _, i32 _, i32 _, i1 false, i1 false)|i32 permlane64.i32(i32 _)
double rcp.f64(double _)|double rsq.f64(double _)|double sqrt.f64(double _)|double fract.f64(double _)
i1 class.f64(double _, i32 _)|i32 frexp.exp.i32.f64(double _)|double trig.preop.f64(double _, i32 _)
float exp2.f32(float _)|float log.f32(float _)|float sin.f32(float _)|i32 sbfe.i32(i32 _, i32 _, i32 _)
float fmed3.f32(float _, float _, float _)|i32 alignbyte(i32 _, i32 _, i32 _)
void s.setreg(i32 2177, i32 _)|void s.setreg(i32 2177, i32 3)
<4 x float> image.load.2d.v4f32.i32.v8i32(i32 15, i32 _, i32 _, <8 x i32> _, i32 0, i32 0)"""


@pytest.mark.real_tools
def test_the_intrinsics_that_get_no_trial_would_pass_it():
    calls = re.split(r"[|\n]", SETTLED)
    trials = [
        "call " + re.sub(r" ([a-z][\w.]+\((?!4\) ))", r" @llvm.amdgcn.\1", call, count=1)
        for call in calls
    ]
    for processor in (p for p in EVERY_AMD if not p.family):
        names = {trial: back_end_trials.intrinsic_in(trial) for trial in trials}
        assert all(is_settled_by_features(name, processor) for name in names.values())
        has = {None, *features_of(processor)}
        allowed = [trial for trial in trials if intrinsic_feature(names[trial]) in has]
        for wave in processor.waves:
            variant = Variant(processor, wave)
            failing = workers.run(back_end_trials.failing, allowed, variant, Toolchain(LLVM_23))
            assert not failing, variant


@pytest.mark.real_tools
def test_isa_versions_are_rocms(rocm_bitcode):
    files = {f"gfx{path.stem.rpartition('_')[2]}": path for path in rocm_bitcode.glob("oclc_isa_*")}
    shared = files.keys() & PROCESSORS.keys()
    assert len(shared) > 45
    for name, ir in each(
        lambda name: run("llvm-dis-22", files[name], "-o", "-"), list(shared)
    ).items():
        assert f"constant i32 {PROCESSORS[name].isa_version}," in ir, name


@pytest.mark.real_tools
@pytest.mark.parametrize("cpu", ["gfx803", "gfx900", "gfx908", "gfx90a", "gfx9-4-generic", "gfx1010", "gfx1100", "gfx1250"])  # fmt: skip
def test_each_dpp_lane_pattern_is_allowed_where_the_back_end_can_spell_it(cpu):
    controls = range(0x180)
    calls = "".join(
        f"  %v{n + 1} = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %v{n}, i32 {n}, i32 15, i32 15, i1 true)\n"
        for n in controls
    )
    ir = f"define i32 @f(i32 %v0) {{\n{calls}  ret i32 %v{len(controls)}\n}}"
    assembly = attempt("llc-22", f"-mtriple={AMDGCN}", f"-mcpu={cpu}", "-O0", input=ir).stdout
    spelled = ["/*" not in line for line in assembly.splitlines() if "v_mov_b32_dpp" in line]
    assert spelled == [dpp_feature(n) in features_of(PROCESSORS[cpu]) for n in controls]


def test_only_a_family_needs_the_newest_code_object_version():
    processor, family, nvidia = (PROCESSORS[name] for name in ("gfx1100", "gfx11-generic", "sm_90"))
    assert [p.code_object_version(5) for p in (processor, family, nvidia)] == [5, 6, None]
    processor.check_code_object_version(4)
    for refused, version, message in [
        (family, 5, "needs code object version 6"),
        (processor, 7, "not 4, 5 or 6"),
        (nvidia, 6, "no choice"),
    ]:
        with pytest.raises(TargetError, match=message):
            refused.check_code_object_version(version)

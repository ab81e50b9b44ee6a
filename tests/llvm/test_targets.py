"""Our tables, held against the compiler's."""

import re
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import pytest

from devlibs.errors import TargetError
from devlibs.llvm.engine import Machine
from devlibs.llvm.toolchain import Toolchain
from devlibs.targets import AMDGCN, NVPTX, PROCESSORS, Variant
from devlibs.targets.features import HARDWARE, IMPLICIT, dpp_feature, features_of
from devlibs.targets.macros import target_macros
from support import attempt, run

AMD = [processor for processor in PROCESSORS.values() if processor.triple == AMDGCN]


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
        assert theirs & HARDWARE == features_of(processor) - IMPLICIT, processor.name


def test_each_processors_wave_sizes():
    """The back end drops a function whose wave size the processor lacks."""
    for processor, wave in product(AMD, (32, 64)):
        attributes = f'"target-cpu"="{processor.name}" "target-features"="+wavefrontsize{wave}"'
        ir = f'target triple = "{AMDGCN}"\ndefine void @f() {attributes} {{ ret void }}'
        machine = Machine(AMDGCN, processor.name)
        is_kept = b"\nf:" in Toolchain().load(ir).emit(machine, 0, assembly=True)
        assert is_kept == (wave in processor.waves), (processor.name, wave)


def test_each_processors_pins():
    requests = [(processor, feature) for processor in AMD for feature in ("sramecc", "xnack")]
    answers = each(
        lambda r: clang(AMDGCN, f"-mcpu={r[0].name}:{r[1]}+", "-###", "-c").stderr, requests
    )
    for (processor, feature), said in answers.items():
        assert ("invalid target ID" not in said) == (feature in processor.id_features)


def test_no_predefined_macro_tells_variants_apart_unless_it_is_forbidden():
    def macros(variant):
        features = [
            w for f in variant.features for w in ("-Xclang", "-target-feature", "-Xclang", f)
        ]
        cpu = ["-Xclang", "-target-cpu", "-Xclang", variant.cpu]
        done = clang(variant.triple, *cpu, *features, "-E", "-dM")
        assert done.returncode == 0, done.stderr
        return set(done.stdout.splitlines())

    pinned = Variant(PROCESSORS["gfx90a"], 64, (("sramecc", True), ("xnack", False)))
    # LLVM 22's back end has NVIDIA's family-specific targets, and its clang does not.
    known = [p for p in PROCESSORS.values() if not re.fullmatch(r"sm_\d+f", p.name)]
    variants = [pinned, *(Variant(p, p.waves[-1]) for p in known)]
    neutral = {t: set(clang(t, "-E", "-dM").stdout.splitlines()) for t in (AMDGCN, NVPTX)}
    differing = {
        line for v, lines in each(macros, variants).items() for line in lines ^ neutral[v.triple]
    }
    assert len(differing) > 100
    assert {line.split()[1] for line in differing} <= set(target_macros())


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

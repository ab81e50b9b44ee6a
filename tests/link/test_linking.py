"""Inputs, outputs, and what is read from the kernel."""

import io
import re
import sys

import llvmlite.binding as llvm
import pytest
from elftools.elf.elffile import ELFFile
from llvmlite import ir as builders

from devlibs import Multilib
from support import CHECKOUT, bitcode_of, devlibs, ir_of, refusal, run

from .kernels import GFX1100, SINE, ir, kernel, storing, version_flag

SOURCE = (
    "int wave_size(void); __attribute__((amdgpu_kernel)) void k(int *p) { *p = wave_size() + N; }"
)


def stored(libs, source, **options):
    return int(re.search(r"store i32 (\d+)", ir(libs, source, **options))[1])


def members(libs, source):
    stages = []
    libs.link(source, "gfx1100", on_stage=lambda stage, _: stages.append(stage))
    return re.findall(r"lib\((\w+)", " ".join(stages))


def test_every_kind_of_input_gives_the_same_object(libs, tmp_path):
    text = storing("wave_size")
    files = {
        "a.ll": text.encode(),
        "a.bc": bitcode_of(text),
        "b.ll": text.replace("\n", "\r\n").encode("utf-16"),
    }
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    inputs = [
        text,
        text.encode("utf-8-sig"),
        bitcode_of(text),
        llvm.parse_assembly(text),
        str(tmp_path / "a.ll"),
    ]
    inputs += [tmp_path / name for name in files]
    assert len({libs.link(each, "gfx1100", emit="object") for each in inputs}) == 1


def test_every_kind_of_output(libs):
    def linked(emit):
        return libs.link(SINE, "gfx1100", 64, emit=emit)

    code_object = ELFFile(io.BytesIO(linked(None)))
    assert (code_object["e_type"], code_object["e_machine"]) == ("ET_DYN", "EM_AMDGPU")
    exported = {symbol.name for symbol in code_object.get_section_by_name(".dynsym").iter_symbols()}
    assert exported == {"", "k", "k.kd"}
    assert ELFFile(io.BytesIO(linked("object")))["e_type"] == "ET_REL"
    assert b".wavefront_size: 64" in linked("asm")
    assert ir_of(linked("bitcode")).count("define") == linked("ir").count(b"define") == 1


def test_a_source_file(libs, tmp_path):
    (tmp_path / "k.c").write_text(SOURCE)
    assert stored(libs, tmp_path / "k.c", mcpu="gfx1100", wave=64, flags=["-DN=5"]) == 69


@pytest.mark.parametrize(
    ("attributes", "options", "wave"),
    [
        (GFX1100, {}, 32),
        (GFX1100, {"wave": 64}, 64),
        (f'{GFX1100} "target-features"="+wavefrontsize64"', {}, 64),
        (f'{GFX1100} "target-features"="-wavefrontsize32"', {}, 64),
        ('"target-features"="+wavefrontsize64"', {"mcpu": "gfx1100"}, 64),
        ("", {"mcpu": "gfx1100", "mattr": "+wavefrontsize64"}, 64),
        ("", {"mcpu": "gfx1100", "mattr": "-wavefrontsize32"}, 64),
        ("", {"mcpu": "gfx1100", "mattr": "-wavefrontsize64,+cumode"}, 32),
        ('"target-cpu"="gfx942" "target-features"="+xnack"', {}, 64),
    ],
)
def test_the_target_comes_from_the_request_then_the_kernel_then_the_default(
    libs, attributes, options, wave
):
    assert stored(libs, storing("wave_size", attributes), **options) == wave


def test_only_the_members_needed_are_loaded(libs):
    assert members(libs, kernel(declarations="declare float @sine(float)")) == []
    assert members(libs, SINE) == ["sine", "reduced"]


def test_a_member_that_is_reached_twice_has_one_copy_of_its_state(libs):
    body = "%a = call i32 @next()\n%b = call i32 @later()\nstore i32 %b, ptr addrspace(1) %out"
    linked = ir(
        libs, kernel(body, "declare i32 @next()\ndeclare i32 @later()"), mcpu="gfx1100", opt=0
    )
    assert len(re.findall(r"^@count", linked, re.M)) == 1


def test_a_family_variant_is_retargeted_so_that_it_inlines(libs):
    linked = ir(libs, SINE, mcpu="gfx1151", mattr="+cumode")
    assert " call " not in linked and "generic" not in linked
    assert b"gfx11-generic" in libs.link(SINE, "gfx11-generic", emit="asm")


@pytest.mark.parametrize("emit", ["hsaco", "object"])
def test_inline_assembly(libs, emit):
    source = kernel('call void asm sideeffect "s_sleep 9", ""()', attributes=GFX1100)
    text = ELFFile(io.BytesIO(libs.link(source, wave=64, emit=emit))).get_section_by_name(".text")
    assert bytes.fromhex("090083bf") in text.data()


@pytest.mark.parametrize(
    ("source", "options", "expected"),
    [
        (storing("options"), {}, 60001),
        (storing("options"), {"finite_only": True, "rounded_sqrt": False}, 61000),
        (storing("options"), {"unsafe_math": True, "flush_denormals": True}, 60111),
        (storing("options"), {"code_object_version": 4}, 40001),
        (storing("options", more=version_flag(5)), {}, 50001),
        (storing("options", '"denormal-fp-math-f32"="preserve-sign,preserve-sign"'), {}, 60011),
        (
            storing("options", more="@__oclc_finite_only_opt = addrspace(4) constant i8 1"),
            {},
            61001,
        ),
    ],
)
def test_link_time_options(libs, source, options, expected):
    assert stored(libs, source, mcpu="gfx1100", **options) == expected
    assembly = libs.link(source, "gfx1100", emit="asm", **options).decode()
    assert f".amdhsa_code_object_version {expected // 10000}" in assembly
    assert f".amdhsa_float_denorm_mode_32 {0 if expected // 10 % 10 else 3}" in assembly


def test_kernels_with_different_denormal_modes_each_keep_theirs(libs):
    flushing = storing(
        "options", '"denormal-fp-math-f32"="preserve-sign,preserve-sign"', name="flushes"
    )
    assembly = libs.link(
        [flushing, storing("options", name="keeps")], "gfx1100", emit="asm"
    ).decode()
    modes = re.findall(r"amdhsa_kernel (\w+).*?float_denorm_mode_32 (\d)", assembly, re.S)
    assert dict(modes) == {"flushes": "0", "keeps": "3"}
    assert assembly.count(hex(60001)) == 2


@pytest.mark.parametrize("opt", range(4))
def test_options_and_wave_queries_are_folded_at_every_level(libs, tmp_path, opt):
    (tmp_path / "k.c").write_text("""
        void choose(int *), nowhere(void);
        __attribute__((amdgpu_kernel)) void k(int *p) {
          int size = __builtin_amdgcn_wavefrontsize();
          if (size == 64) choose(p); else nowhere();
        }""")
    linked = ir(libs, tmp_path / "k.c", mcpu="gfx1100", wave=64, opt=opt, unsafe_math=True)
    assert "2222" in linked and not re.search(r"1111|__oclc|amdgcn\.wavefrontsize|nowhere", linked)
    assert ("optnone" in linked) == (opt == 0)


def test_the_command_links_kernels_together_or_each_alone(small_dist, tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.ll").write_text(storing("wave_size", GFX1100, name=name))
    command = ("link", "a.ll", "b.ll", "--dist", small_dist)
    devlibs(*command, "-o", "both.s", cwd=tmp_path)
    assert (tmp_path / "both.s").read_text().count(".amdhsa_kernel") == 2
    devlibs(*command, "--emit", "object", "-o", "each/", cwd=tmp_path)
    assert sorted(path.name for path in (tmp_path / "each").iterdir()) == ["a.o", "b.o"]
    piped = devlibs(
        "link",
        "-",
        "--dist",
        small_dist,
        "--emit=ir",
        "-O3",
        "--wave=64",
        "-o",
        "-",
        input=storing("wave_size", GFX1100),
    )
    assert "store i32 64" in piped


def test_a_failed_link_leaves_the_output_and_the_input_alone(small_dist, tmp_path):
    (tmp_path / "k.ll").write_text(storing("missing", GFX1100))
    (tmp_path / "k.hsaco").write_text("old")
    refusal("link", "k.ll", "--dist", small_dist, "-o", "k.hsaco", cwd=tmp_path)
    assert "would be overwritten" in refusal(
        "link", "k.ll", "--dist", small_dist, "-o", "./k.ll", cwd=tmp_path
    )
    assert (tmp_path / "k.hsaco").read_text() == "old" and "missing" in (
        tmp_path / "k.ll"
    ).read_text()


def test_the_jit_example(bundled_dist, tmp_path):
    run(sys.executable, CHECKOUT / "examples/jit/wave_sums.py", bundled_dist, cwd=tmp_path)
    for wave in (32, 64):
        assert f"gfx1100 wave{wave}" in devlibs("check", tmp_path / f"wave_sums-{wave}.hsaco")


def test_a_linkonce_kernel_is_kept(libs):
    source = kernel(attributes=GFX1100).replace("define", "define linkonce_odr")
    assert b"k.kd" in libs.link(source) and b"k.kd" in libs.link([kernel(name="j"), source])


@pytest.mark.parametrize("triple", ["unknown-unknown-unknown", "amdgcn-amd-amdhsa"])
def test_an_llvmlite_kernel_with_a_stack_variable(libs, triple):
    i32, module = builders.IntType(32), builders.Module()
    module.triple = triple
    function = builders.Function(
        module, builders.FunctionType(builders.VoidType(), [i32.as_pointer(1)]), "k"
    )
    function.calling_convention = "amdgpu_kernel"
    build = builders.IRBuilder(function.append_basic_block())
    build.store(i32(42), variable := build.alloca(i32))
    build.store(build.load(variable), function.args[0])
    build.ret_void()
    assert stored(libs, module, mcpu="gfx1100") == 42
    assert b"k.kd" in libs.link(module, "gfx1100", opt=0)


@pytest.mark.real_tools
def test_the_systems_llvm_links_unless_told_not_to(small_dist):
    def version(**choice):
        bitcode = Multilib(small_dist, **choice).link(SINE, "gfx1100", emit="bitcode")
        return re.search(rb"22\.1\.\d+", bitcode)[0].decode()

    assert version() == re.search(r"22\.1\.\d+", run("clang-22", "--version"))[0]
    assert version(system_llvm=False) == ".".join(map(str, llvm.llvm_version_info))

"""Every wrong pairing is an exception, and the next call works."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from devlibs import DevlibsError, InputError, LinkError, LLVMError, Multilib, SelectionError
from devlibs.llvm import archive, bitstream
from support import bitcode_of, variant_folder

from .kernels import GFX1100, SINE, kernel, storing, version_flag

WAVE32 = f'{GFX1100} "target-features"="+wavefrontsize32"'
FLUSHES = '"denormal-fp-math-f32"="preserve-sign,preserve-sign"'
ABORTS = kernel("call void @llvm.amdgcn.s.sleep.var(i32 %n)", attributes='"target-cpu"="gfx90a"')


def calling(call, attributes=GFX1100):
    return kernel(
        f"call {call}", f"declare {call.replace(' 1.0', '').replace(' 1', '')}", attributes
    )


@pytest.mark.parametrize(
    ("source", "options", "expected"),
    [
        (storing("wave_size", WAVE32), {"wave": 64}, "k is built for wave32, and this link is for gfx1100 wave64"),
        (storing("wave_size", WAVE32, 'define void @f() "target-features"="+wavefrontsize64" { ret void }'), {}, "f is built for wave64"),
        (storing("wave_size", GFX1100), {"mcpu": "gfx1101"}, "k is built for gfx1100"),
        (storing("wave_size", GFX1100), {"mcpu": "gfx11-generic"}, "k is built for gfx1100"),
        ([storing("wave_size", GFX1100), kernel(attributes='"target-cpu"="gfx90a"', name="j")], {}, "kernel 2: j is built for gfx90a"),
        (storing("wave_size", '"target-features"="-xnack"'), {"mcpu": "gfx942:xnack+"}, "k is built for xnack-"),
        (storing("wave_size", '"target-cpu"="gfx942"'), {}, "has a pin that the request does not share"),
        (storing("wave_size", GFX1100, version_flag(5)), {"code_object_version": 6}, "code object version 6, but the kernel has 5"),
        (storing("wave_size", more=version_flag(5)), {"mcpu": "gfx11-generic"}, "needs code object version 6"),
        (storing("wave_size", GFX1100), {"code_object_version": 3}, "is not 4, 5 or 6"),
        (storing("wave_size", f"{GFX1100} {FLUSHES}"), {"flush_denormals": False}, "k in the kernel flushes them"),
        (storing("wave_size", GFX1100, "@__oclc_wavefrontsize64 = addrspace(4) constant i8 1"), {}, "sets __oclc_wavefrontsize64 to 1"),
        ('target triple = "x86_64-pc-linux-gnu"\n', {"mcpu": "gfx1100"}, "is built for x86_64-pc-linux-gnu"),
        ('target triple = "amdgcn-amd-amdpal"\n', {"mcpu": "gfx1100"}, "is built for amdgcn-amd-amdpal"),
        ('target triple = "nvptx64-nvidia-cuda"\n', {"mcpu": "gfx1100"}, "is built for nvptx64-nvidia-cuda"),
        (storing("wave_size"), {}, "names no processor"),
        (storing("wave_size", '"target-cpu"="generic-hsa"'), {}, "names no processor"),
        (storing("wave_size", '"target-cpu"="gfx90a" "target-features"="+wavefrontsize32"'), {}, "no wave32 mode"),
        (calling("double @sine(double 1.0)"), {}, r"uses sine as `double \(double\)`, but it is `float \(float\)`"),
        ([f'{kernel(name=n)}!llvm.printf.fmts = !{{!0}}\n!0 = !{{!"1:0:{n}"}}' for n in "ab"], {"mcpu": "gfx1100"}, "numbered their printf formats"),
        ("define ptx_kernel void @k() { ret void }", {"mcpu": "gfx1100"}, "k has the calling convention ptx_kernel, .* needs amdgpu_kernel"),
        ([SINE, SINE], {"mcpu": "gfx1100"}, "kernel 1 and kernel 2 both define k"),
        ([SINE, "define i32 @sine(i32 %x) { ret i32 %x }"], {"mcpu": "gfx1100"}, r"but it is `i32 \(i32\)`"),
        (calling("fastcc float @sine(float 1.0)"), {}, "uses sine as `fastcc"),
        (calling("float @sin(float 1.0)"), {}, "k uses sin, which is undefined .*; did you mean sine"),
        (calling("i32 @permute(i32 1)", '"target-cpu"="gfx90a"'), {}, "permute, which is left out of lib for gfx90a wave64: it needs gfx10-insts"),
        (calling("i32 @llvm.amdgcn.typo(i32 1)"), {}, "llvm.amdgcn.typo, which is not an intrinsic"),
        (kernel(attributes=f'{GFX1100} "target-features"="+mai-insts"'), {}, "needs mai-insts"),
        (kernel(attributes='"target-cpu"="gfx90a" "target-features"="+gfx12"'), {}, "dropped the kernel k"),
        (kernel('call void asm sideeffect "nonsense", ""()', attributes=GFX1100), {}, "invalid instruction"),
        ("define void @f() { ret i32 }", {}, "the kernel: line 1"),
        ("; Only a comment.\n", {"mcpu": "gfx1100"}, "defines nothing"),
        (b"", {}, "is empty"),
        (b"\x7fELF\2\1\1", {}, "neither LLVM bitcode nor IR"),
        (42, {}, "is of type int"),
        ("missing.bc", {}, "cannot read missing.bc"),
        (SINE, {"mcpu": "gfx1100", "emit": "obj"}, "did you mean object"),
        (SINE, {"mcpu": "gfx1100", "opt": 4}, "must be 0 to 3"),
    ],
)  # fmt: skip
def test_refusal(libs, source, options, expected):
    with pytest.raises(DevlibsError, match=expected):
        libs.link(source, **options)


def test_a_wave32_kernel_with_only_the_wave64_archive(libs):
    source = storing("wave_size", WAVE32.replace("gfx1100", "gfx1030"))
    with pytest.raises(
        SelectionError, match=r"no wave32 variant serves gfx1030\n  gfx1030 wave64 +has the other"
    ):
        libs.link(source)


def test_an_option_that_contradicts_a_pin(project):
    project.matrix("gfx1100: 32", "options: {unsafe_math: false, code_object_version: 5}")
    project.library({"a.c": "int f(void) { return 1; }"}).build()
    pinned = Multilib(project.dist)
    assert b"code_object_version 5" in pinned.link(storing("f", GFX1100), emit="asm")
    with pytest.raises(LinkError, match=r"the request has unsafe math on, but .* has off"):
        pinned.link(storing("f", GFX1100), unsafe_math=True)


def test_bitcode_from_a_newer_llvm(libs):
    def producer(text):
        digits = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._"
        return "".join(f"{digits.index(character):06b}"[::-1] for character in text)

    data = bitcode_of(SINE)
    bits = bitstream.to_bits(data).replace(producer("LLVM22."), producer("LLVM29."), 1)
    newer = int(bits[::-1], 2).to_bytes(len(data), "little")
    with pytest.raises(
        InputError, match=r"is bitcode from LLVM 29, which LLVM 22 cannot read; .*--llvm"
    ):
        libs.link(newer, "gfx1100")


def test_a_member_whose_digest_is_wrong(small_dist, tmp_path):
    folder = variant_folder(tmp_path, "gfx1100", 32)
    shutil.copytree(variant_folder(small_dist, "gfx1100", 32), folder)
    data = bytearray((folder / "liblib.a").read_bytes())
    member = archive.index(bytes(data))["sine"]
    data[member.end - 200] ^= 1
    (folder / "liblib.a").write_bytes(data)
    with pytest.raises(
        InputError, match=f"the digest of the member {member.name} of .*liblib.a is not"
    ):
        Multilib(tmp_path).link(SINE, "gfx1100")


def test_damage_is_refused_in_a_large_archive_that_is_not_used(project):
    """Its index is large enough for the rest to be checked in a thread."""
    functions = "".join(f"int {'f' * 300}{n}(void) {{ return {n}; }}" for n in range(250))
    project.matrix("gfx1100: 32").library({"a.c": functions}).build()
    path, libs = project.folder() / "liblib.a", Multilib(project.dist)
    sound = path.read_bytes()
    for place in (0, 58, 68, 80, 5000, len(sound) - 300):
        path.write_bytes(sound[:place] + bytes([sound[place] ^ 0x81]) + sound[place + 1 :])
        for source in (kernel(attributes=GFX1100), storing("undefined", GFX1100)):
            with pytest.raises(InputError, match=r"liblib\.a"):
                libs.link(source, emit="ir")
    path.write_bytes(sound)
    assert b"store i32 7," in libs.link(storing("f" * 300 + "7", GFX1100), emit="ir")


def test_a_variant_that_is_built_again_is_read_again(project):
    project.matrix("gfx1100: 32").library({"a.c": "int f(void) { return 111; }"}).build()
    multilib = Multilib(project.dist)
    assert b"111" in multilib.link(storing("f", GFX1100), emit="ir")
    project.library({"a.c": "int f(void) { return 222; }"}).build()
    assert b"222" in multilib.link(storing("f", GFX1100), emit="ir")


def test_an_abort_is_an_exception_and_threads_carry_on(libs):
    # Neither llvmlite's assertion nor ziglang's clang names the function.
    cause = "function k" if shutil.which("clang-22") else "Invalid opcode"

    def attempt(number):
        if number % 8 == 0:
            with pytest.raises(LLVMError, match=f"the kernel.*: LLVM stopped: .*{cause}"):
                libs.link(ABORTS)
        return libs.link(SINE, "gfx1100", 32 << number % 2, emit="object")

    with ThreadPoolExecutor(6) as threads:
        results = list(threads.map(attempt, range(24)))
    assert len(set(results[::2])) == len(set(results[1::2])) == 1 and results[0] != results[1]


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_forked_child_has_workers_of_its_own(libs):
    expected = libs.link(SINE, "gfx1100", emit="object")
    if (child := os.fork()) == 0:
        os._exit(libs.link(SINE, "gfx1100", emit="object") != expected)
    assert libs.link(SINE, "gfx1100", emit="object") == expected
    assert os.waitpid(child, 0)[1] == 0


def test_a_callback_may_link(libs):
    def nested(_):
        libs.link(SINE, "gfx90a", emit="ir")

    with ThreadPoolExecutor(16) as threads:
        links = [
            threads.submit(
                libs.link, SINE, "gfx1100", emit="ir", extensions={"optimizer-last": nested}
            )
            for _ in range(4)
        ]
        assert len({link.result(60) for link in links}) == 1

"""devlibs check, on what other toolchains make."""

import pytest

from devlibs.llvm import archive
from support import bitcode_of, devlibs, refusal, run

from .kernels import GFX1100, kernel, version_flag

WAVE64 = f'{GFX1100} "target-features"="+wavefrontsize64"'


def helper(attributes):
    return f"define void @helper() {attributes} {{ ret void }}"


def control(name, kind, value):
    return f"@__oclc_{name} = linkonce_odr addrspace(4) constant {kind} {value}"


def written(tmp_path, *contents):
    paths = [tmp_path / f"file{number}" for number in range(len(contents))]
    for path, content in zip(paths, contents, strict=True):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return paths


def test_a_right_pairing_passes_and_is_described(tmp_path):
    family = helper('"target-cpu"="gfx11-generic" "target-features"="+wavefrontsize64"')
    controls = control("wavefrontsize64", "i8", 1) + control("ISA_version", "i32", 11000)
    library = archive.write([archive.NewMember("a.bc", bitcode_of(family), [])])
    paths = written(tmp_path, kernel("", version_flag(5), WAVE64), library, bitcode_of(controls))
    assert [line.partition(": ")[2] for line in devlibs("check", *paths).splitlines()] == [
        "gfx1100 wave64, code object version 5",
        "gfx11-generic wave64",
        "no processor no wave size",
    ]


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        (helper(GFX1100), "mixed wave sizes: wave64 (k in"),
        (helper('"target-features"="+dpp"'), "whose own features name no wave size"),
        (helper(WAVE64.replace("1100", "1101")), "mixed processors: gfx1100"),
        (version_flag(6), "mixed code object versions"),
        (
            control("wavefrontsize64", "i8", 0),
            "sets __oclc_wavefrontsize64 to 0, which contradicts gfx1100 wave64",
        ),
        (control("ISA_version", "i32", 9402), "sets __oclc_ISA_version to 9402"),
        (control("ABI_version", "i32", 400), "contradicts code object version 5"),
        (control("daz_opt", "i8", 1), "a kernel that keeps denormals"),
    ],
)
def test_a_wrong_pairing_fails(tmp_path, other, expected):
    assert expected in refusal(
        "check", *written(tmp_path, kernel("", version_flag(5), WAVE64), other)
    )


def test_mixed_pins_in_one_module(tmp_path):
    on, off = (f'"target-cpu"="gfx90a" "target-features"="{sign}xnack"' for sign in "+-")
    assert "mixed xnack settings" in refusal(
        "check", *written(tmp_path, kernel("", helper(off), on))
    )


@pytest.mark.real_tools
def test_code_objects_from_llc_and_lld(tmp_path):
    def compiled(name, features, more=""):
        (tmp_path / "k.ll").write_text(kernel("", more, name=name))
        run(
            "llc-22",
            "-mcpu=gfx1100",
            f"-mattr={features}",
            "-filetype=obj",
            "k.ll",
            "-o",
            f"{name}.o",
            cwd=tmp_path,
        )
        return tmp_path / f"{name}.o"

    narrow, wide = compiled("narrow", "+wavefrontsize32"), compiled("wide", "+wavefrontsize64")
    assert "gfx1100 wave64, code object version 6" in devlibs("check", wide)
    run("ld.lld-22", "-shared", narrow, wide, "-o", tmp_path / "both.hsaco")
    assert "mixed wave sizes" in refusal("check", tmp_path / "both.hsaco")
    lying = compiled("lying", "+wavefrontsize32", control("wavefrontsize64", "i8", 1))
    assert "sets __oclc_wavefrontsize64 to 1" in refusal("check", lying)
    assert "not AMDGPU" in refusal("check", "/bin/sh")

"""What differs between LLVM versions. Other code reads these fields and compares no numbers."""

from typing import NamedTuple


class LLVMVersion(NamedTuple):
    major: int
    code_object_version: int  # clang's default.
    # The back end crashes on an unused function, which an LTO link at -O0 does not remove.
    lto_must_optimise: bool
    # Debian's clang picks ROCm's file for code object version 4 while it compiles for 5.
    picks_wrong_abi_file: bool
    # Otherwise clang-linker-wrapper reads an image's symbols itself, and only from bitcode.
    offload_images_may_be_archives: bool
    # One attribute, denormal_fpenv, in place of "denormal-fp-math" and "denormal-fp-math-f32".
    has_denormal_fpenv: bool
    # AMDGPU's frem is a loop that gives fmod's result, rather than x - trunc(x / y) * y.
    expands_frem_exactly: bool
    # The back end reads the attribute "amdgpu-tg-split", and ignores the feature +tgsplit.
    tg_split_is_attribute: bool
    # At -O0, v_fma_mix is given a 64-bit register for a half that is part of one.
    misselects_half_operands: bool
    has_versioned_triples: bool  # such as amdgpu11.00-amd-amdhsa
    # Spellings of IR that this version brought, at which an older parser stops.
    new_syntax: str


_19 = LLVMVersion(
    major=19,
    code_object_version=5,
    lto_must_optimise=True,
    picks_wrong_abi_file=True,
    offload_images_may_be_archives=False,
    has_denormal_fpenv=False,
    expands_frem_exactly=False,
    tg_split_is_attribute=False,
    misselects_half_operands=False,
    has_versioned_triples=False,
    new_syntax="",
)
_20 = _19._replace(
    major=20,
    lto_must_optimise=False,
    picks_wrong_abi_file=False,
    offload_images_may_be_archives=True,
    new_syntax=r"\bicmp samesign ",
)
_21 = _20._replace(
    major=21, code_object_version=6, new_syntax=r"\bcaptures\(|\bdead_on_return\b|\berrnomem:"
)
_22 = _21._replace(
    major=22,
    expands_frem_exactly=True,
    new_syntax=r"\bnocreateundeforpoison\b|\bptrtoaddr |\btarget_mem\d:",
)
_23 = _22._replace(
    major=23,
    has_denormal_fpenv=True,
    tg_split_is_attribute=True,
    misselects_half_operands=True,
    has_versioned_triples=True,
    new_syntax=r'\bdenormal_fpenv\(|^target triple = "amdgpu|\bf0x[0-9A-F]',
)

LLVM_VERSIONS = {version.major: version for version in (_19, _20, _21, _22, _23)}
OLDEST_LLVM, NEWEST_LLVM = min(LLVM_VERSIONS), max(LLVM_VERSIONS)
LLVMLITE_MAJOR = 22  # pyproject.toml pins the llvmlite that has it.


def llvm_version(major: int) -> LLVMVersion:
    """A variant that a later devlibs built may name a newer LLVM, which gets the nearest row."""
    return LLVM_VERSIONS[min(max(major, OLDEST_LLVM), NEWEST_LLVM)]

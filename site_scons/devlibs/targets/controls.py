"""Control constants: those that a variant fixes, and the options left open until link time."""

from typing import NamedTuple

from devlibs.errors import TargetError
from devlibs.targets.architectures import AMDGPU
from devlibs.targets.llvm_versions import llvm_version
from devlibs.targets.processors import PROCESSORS
from devlibs.targets.variant import Variant

WAVE_SIZE = "__devlibs_wave_size"
WAVE64 = "__oclc_wavefrontsize64"
WAVE_LOG2 = "__oclc_wavefrontsize_log2"
ISA_VERSION = "__oclc_ISA_version"
ABI_VERSION = "__oclc_ABI_version"
FIXED_CONTROLS = (WAVE_SIZE, WAVE64, WAVE_LOG2, ISA_VERSION)
CODE_OBJECT_VERSIONS = AMDGPU.code_object_versions


class Options(NamedTuple):
    """The link-time options. None leaves one open."""

    finite_only: bool | None = None
    unsafe_math: bool | None = None
    flush_denormals: bool | None = None
    rounded_sqrt: bool | None = None
    code_object_version: int | None = None

    def given(self) -> dict[str, int]:
        return {name: value for name, value in self._asdict().items() if value is not None}

    def over(self, fallback: "Options") -> "Options":
        return Options._make(b if a is None else a for a, b in zip(self, fallback, strict=True))

    def controls(self) -> dict[str, int]:
        """The values of the control constants that stand for the options given."""
        if self.code_object_version not in (None, *CODE_OBJECT_VERSIONS):
            raise TargetError(f"code object version {self.code_object_version} is not 4, 5 or 6")
        return {
            OPTION_CONTROLS[name]: value * 100 if name == "code_object_version" else int(value)
            for name, value in self.given().items()
        }


OPTION_CONTROLS = {
    "finite_only": "__oclc_finite_only_opt",
    "unsafe_math": "__oclc_unsafe_math_opt",
    "flush_denormals": "__oclc_daz_opt",
    "rounded_sqrt": "__oclc_correctly_rounded_sqrt32",
    "code_object_version": ABI_VERSION,
}


def safe_options(llvm_major: int) -> Options:
    """IEEE arithmetic, and the code object version that this LLVM's clang uses by default."""
    return Options(False, False, False, True, llvm_version(llvm_major).code_object_version)


def fixed_controls(variant: Variant) -> dict[str, int]:
    return {
        WAVE_SIZE: variant.wave,
        WAVE64: int(variant.wave == 64),
        WAVE_LOG2: variant.wave.bit_length() - 1,
        ISA_VERSION: variant.processor.isa_version,
    }


def contradiction(name: str, value: int, variant: Variant) -> str | None:
    """Say how a control's value contradicts the target, if it does. Its family's ISA will do."""
    right = fixed_controls(variant).get(name, value)
    family = PROCESSORS.get(variant.processor.family or "")
    if value == right or (name == ISA_VERSION and family and value == family.isa_version):
        return None
    return f"sets {name} to {value}, which contradicts {variant}: there it is {right}"


def control_type(name: str) -> str:
    return "i32" if name in (WAVE_SIZE, WAVE_LOG2, ISA_VERSION, ABI_VERSION) else "i8"

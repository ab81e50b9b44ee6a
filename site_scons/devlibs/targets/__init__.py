"""Architectures, processors, target IDs, variants and LLVM versions."""

from devlibs.targets.architectures import (
    AMDGPU,
    ARCHITECTURES,
    NVIDIA,
    Architecture,
    architecture_of,
    architecture_of_processor,
    triple_of,
)
from devlibs.targets.llvm_versions import LLVMVersion, llvm_version
from devlibs.targets.processors import PROCESSORS, Processor, UnknownProcessor
from devlibs.targets.variant import Pins, Variant, parse_target_id, parse_wave

__all__ = [
    "AMDGPU",
    "ARCHITECTURES",
    "NVIDIA",
    "PROCESSORS",
    "Architecture",
    "LLVMVersion",
    "Pins",
    "Processor",
    "UnknownProcessor",
    "Variant",
    "architecture_of",
    "architecture_of_processor",
    "llvm_version",
    "parse_target_id",
    "parse_wave",
    "triple_of",
]

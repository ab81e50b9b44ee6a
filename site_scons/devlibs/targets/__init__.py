"""Processors, target IDs and variants."""

from devlibs.targets.processors import AMDGCN, NVPTX, PROCESSORS, Processor, triple_of
from devlibs.targets.variant import Pins, Variant, parse_target_id, parse_wave

__all__ = [
    "AMDGCN",
    "NVPTX",
    "PROCESSORS",
    "Pins",
    "Processor",
    "Variant",
    "parse_target_id",
    "parse_wave",
    "triple_of",
]

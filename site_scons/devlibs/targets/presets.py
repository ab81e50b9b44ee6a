"""Ready-made matrices of AMDGPU variants."""

from collections.abc import Callable

from devlibs.errors import TargetError
from devlibs.targets.architectures import AMDGPU
from devlibs.targets.llvm_versions import LLVMLITE_MAJOR
from devlibs.targets.processors import PROCESSORS, Processor, known_to
from devlibs.targets.variant import Variant

_GFX900 = 9000
# Each takes a processor, and whether the LLVM in use knows a family that it belongs to.
PRESETS: dict[str, Callable[[Processor, bool], bool]] = {
    "default": lambda processor, _: processor.isa_version >= _GFX900,
    "families": lambda processor, has_family: processor.isa_version >= _GFX900 and not has_family,
    "all": lambda processor, _: True,
}


def preset(name: str, llvm_major: int = LLVMLITE_MAJOR) -> list[Variant]:
    """A preset holds only processors that this version of LLVM knows."""
    if not (includes := PRESETS.get(name.lower())):
        raise TargetError(f"there is no preset {name}; the presets are {', '.join(PRESETS)}")
    known = known_to(llvm_major)
    amd = (p for p in PROCESSORS.values() if p.architecture is AMDGPU and p.name in known)
    chosen = (processor for processor in amd if includes(processor, processor.family in known))
    return [Variant(processor, wave) for processor in chosen for wave in processor.waves]

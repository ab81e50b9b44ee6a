"""Ready-made matrices of AMDGPU variants."""

from collections.abc import Callable

from devlibs.errors import TargetError
from devlibs.targets.architectures import AMDGPU
from devlibs.targets.processors import PROCESSORS, Processor
from devlibs.targets.variant import Variant

_GFX900 = 9000
PRESETS: dict[str, Callable[[Processor], bool]] = {
    "default": lambda processor: processor.isa_version >= _GFX900,
    "families": lambda processor: processor.isa_version >= _GFX900 and not processor.family,
    "all": lambda processor: True,
}


def preset(name: str) -> list[Variant]:
    if not (includes := PRESETS.get(name.lower())):
        raise TargetError(f"there is no preset {name}; the presets are {', '.join(PRESETS)}")
    chosen = (p for p in PROCESSORS.values() if p.architecture is AMDGPU and includes(p))
    return [Variant(processor, wave) for processor in chosen for wave in processor.waves]

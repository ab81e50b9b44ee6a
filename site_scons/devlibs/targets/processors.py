"""The table of processors. A test holds it against the compiler's."""

import re
from typing import NamedTuple

from devlibs.errors import TargetError
from devlibs.targets.architectures import AMDGPU, ARCHITECTURES, NVIDIA, Architecture

AMDGCN = AMDGPU.triple
NVPTX = NVIDIA.triple
_FIRST_VERSION_WITH_FAMILIES = 6


class Processor(NamedTuple):
    name: str
    triple: str
    isa_version: int  # __oclc_ISA_version, or __CUDA_ARCH__
    waves: tuple[int, ...]  # the default first
    id_features: tuple[str, ...] = ()
    family: str | None = None
    like: str | None = None  # for a processor described by a project: whose instructions it has

    @property
    def is_family(self) -> bool:
        return self.name.endswith("-generic")

    @property
    def architecture(self) -> Architecture:
        return ARCHITECTURES[self.triple]

    @property
    def generation(self) -> str | None:
        return f"gfx{self.isa_version // 1000}" if self.triple == AMDGCN else None

    @property
    def groups(self) -> tuple[str, ...]:
        """Every name that covers this processor, from the widest to its own."""
        names = (self.architecture.name, self.generation, self.family, self.name)
        return tuple(name for name in names if name)

    def runs_code_for(self, name: str) -> bool:
        """Code runs on its own processor and on the members of its family, never on a sibling."""
        return name in (self.name, self.family)

    @property
    def code_object_versions(self) -> tuple[int, ...]:
        """Those that its code can be written in. The back end crashes on any other."""
        first = _FIRST_VERSION_WITH_FAMILIES if self.is_family else 0
        return tuple(v for v in self.architecture.code_object_versions if v >= first)

    def code_object_version(self, default: int | None) -> int | None:
        """The version to use where nobody chose one: the default, if this processor can have it."""
        versions = self.code_object_versions
        return default if default in versions else next(iter(versions), None)

    def check_code_object_version(self, version: int) -> None:
        versions = self.code_object_versions
        if not versions:
            raise TargetError(
                f"{self.name} has no choice of code object version; leave that option out"
            )
        if version not in self.architecture.code_object_versions:
            *most, last = self.architecture.code_object_versions
            known = f"{', '.join(map(str, most))} or {last}"
            raise TargetError(f"code object version {version} is not {known}")
        if version not in versions:
            raise TargetError(
                f"a family such as {self.name} needs code object version {versions[0]}, not "
                f"{version}; use {versions[0]}, or ask for one of its processors"
            )


# Each family's __oclc_ISA_version, and its members.
_FAMILIES = {
    "9-generic": (9000, "900 902 904 906 909 90c"),
    "9-4-generic": (9402, "942 950"),
    "10-1-generic": (10100, "1010 1011 1012 1013"),
    "10-3-generic": (10300, "1030 1031 1032 1033 1034 1035 1036"),
    "11-generic": (11003, "1100 1101 1102 1103 1150 1151 1152 1153"),
    "12-generic": (12000, "1200 1201"),
}
_NO_FAMILY = "600 601 602 700 701 702 703 704 705 801 802 803 805 810 908 90a 1250 1251"
_ID_FEATURES = {
    "sramecc": "906 908 90a 9-4-generic 942 950",
    "xnack": "801 810 9-generic 900 902 904 906 908 909 90a 90c 9-4-generic 942 950 "
    "10-1-generic 1010 1011 1012 1013",
}
# The PTX ISA version that each is built with: 8.0, or the first that knows it.
_PTX = {
    80: "75 80 86 87 89 90 90a",
    86: "100 100a 101 101a",
    87: "120 120a",
    88: "100f 101f 103 103a 103f 120f 121 121a 121f",
    90: "88 110 110a 110f",
}
PTX_VERSIONS = {f"sm_{number}": ptx for ptx, numbers in _PTX.items() for number in numbers.split()}


def isa_version_of(name: str) -> int | None:
    """Read the version out of a name such as gfx90a or sm_90a."""
    if amd := re.fullmatch(r"gfx([0-9]{1,2})([0-9a-f])([0-9a-f])", name):
        return int(amd[1]) * 1000 + int(amd[2], 16) * 100 + int(amd[3], 16)
    nvidia = re.fullmatch(r"sm_([0-9]{2,3})[af]?", name)
    return int(nvidia[1]) * 10 if nvidia else None


def _amd(number: str, family: str | None = None, isa_version: int = 0) -> Processor:
    version = isa_version or isa_version_of(f"gfx{number}") or 0
    waves = (64,) if version < 10000 else (32, 64) if version < 12500 else (32,)
    features = tuple(name for name, having in _ID_FEATURES.items() if number in having.split())
    return Processor(f"gfx{number}", AMDGCN, version, waves, features, family and f"gfx{family}")


def _table() -> dict[str, Processor]:
    amd = [_amd(number) for number in _NO_FAMILY.split()]
    for family, (version, members) in _FAMILIES.items():
        amd += [_amd(family, isa_version=version), *(_amd(m, family) for m in members.split())]
    nvidia = [Processor(name, NVPTX, isa_version_of(name) or 0, (32,)) for name in PTX_VERSIONS]
    ordered = sorted(amd + nvidia, key=lambda p: (p.triple, p.isa_version, not p.is_family, p.name))
    return {processor.name: processor for processor in ordered}


PROCESSORS = _table()


def processor_in_triple(spelling: str) -> str | None:
    """Return the processor or family that a triple such as amdgpu9.0a-amd-amdhsa names."""
    version = re.match(r"amdgpu([0-9]+)(?:\.([0-9a-f]{1,2}))?-", spelling)
    if not version:
        return None
    major, rest = version.groups("")
    return f"gfx{major}{rest}" if len(rest) == 2 else f"gfx{major}{rest and '-'}{rest}-generic"

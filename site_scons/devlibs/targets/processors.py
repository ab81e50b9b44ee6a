"""The table of processors. A test holds it against the compiler's."""

import re
from collections.abc import Collection
from typing import NamedTuple

from devlibs.errors import TargetError, suggestion
from devlibs.targets.architectures import (
    AMDGPU,
    ARCHITECTURES,
    NVIDIA,
    Architecture,
    architecture_of_processor,
)
from devlibs.targets.llvm_versions import OLDEST_LLVM

_FIRST_VERSION_WITH_FAMILIES = 6


class UnknownProcessor(TargetError):
    """A name that is not in the table. A build may still describe it."""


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
    def first_llvm(self) -> int:
        """The oldest supported LLVM that knows it. For a described one, only its LLVM can say."""
        return _FIRST_LLVM.get(self.name, OLDEST_LLVM)

    @property
    def generation(self) -> str | None:
        """Such as gfx9. Only AMD's names have one."""
        return f"gfx{self.isa_version // 1000}" if self.name.startswith("gfx") else None

    @property
    def groups(self) -> tuple[str, ...]:
        """Every name that covers this processor, from the widest to its own."""
        names = (self.architecture.name, self.generation, self.family, self.name)
        return tuple(name for name in names if name)

    @property
    def versioned_triples(self) -> list[str]:
        """LLVM 23's triples that cover it: the one for all, its family's, and its own."""
        if not (spelling := self.architecture.versioned_triple):
            return []
        major, prefix = self.isa_version // 1000, self.architecture.processor_prefix
        if self.is_family:
            versions = [self.name.removeprefix(prefix).removesuffix("-generic").replace("-", ".")]
            return [spelling.format(version) for version in ("", *versions)]
        family = PROCESSORS.get(self.family or "")
        wider = family.versioned_triples if family else [spelling.format("")]
        if not processor_in_triple(generation := spelling.format(major)):
            wider.append(generation)  # The oldest generations have a triple and no family.
        return [*wider, spelling.format(f"{major}.{self.name[-2:]}")]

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


class _Row(NamedTuple):
    """AMD processors that agree in all of this. Names go without their `gfx`."""

    numbers: str
    waves: tuple[int, ...]
    family: str | None = None
    id_features: str = ""
    first_llvm: int = OLDEST_LLVM
    isa_version: int | None = None  # A family's, which its name does not give.


_64, _BOTH, _32 = (64,), (32, 64), (32,)
_AMD = (
    _Row("600 601 602 700 701 702 703 704 705 802 803 805", _64),
    _Row("801 810", _64, id_features="xnack"),
    _Row("9-generic", _64, id_features="xnack", isa_version=9000),
    _Row("900 902 904 909 90c", _64, "9-generic", "xnack"),
    _Row("906", _64, "9-generic", "sramecc xnack"),
    _Row("908 90a", _64, id_features="sramecc xnack"),
    _Row("9-4-generic", _64, id_features="sramecc xnack", first_llvm=20, isa_version=9402),
    _Row("942", _64, "9-4-generic", "sramecc xnack"),
    _Row("950", _64, "9-4-generic", "sramecc xnack", first_llvm=20),
    _Row("10-1-generic", _BOTH, id_features="xnack", isa_version=10100),
    _Row("1010 1011 1012 1013", _BOTH, "10-1-generic", "xnack"),
    _Row("10-3-generic", _BOTH, isa_version=10300),
    _Row("1030 1031 1032 1033 1034 1035 1036", _BOTH, "10-3-generic"),
    _Row("11-generic", _BOTH, isa_version=11003),
    _Row("1100 1101 1102 1103 1150 1151 1152", _BOTH, "11-generic"),
    _Row("1153", _BOTH, "11-generic", first_llvm=20),
    _Row("1154", _BOTH, "11-generic", first_llvm=23),
    _Row("11-7-generic", _BOTH, first_llvm=23, isa_version=11700),
    _Row("1170 1171 1172", _BOTH, "11-7-generic", first_llvm=23),
    _Row("12-generic", _BOTH, isa_version=12000),
    _Row("1200 1201", _BOTH, "12-generic"),
    _Row("12-5-generic", _32, first_llvm=23, isa_version=12500),
    _Row("1250", _32, "12-5-generic", "sramecc", first_llvm=21),
    _Row("1251", _32, "12-5-generic", "sramecc", first_llvm=22),
    _Row("13-generic", _32, first_llvm=23, isa_version=13100),
    _Row("1310", _32, "13-generic", first_llvm=23),
)
# NVIDIA's, the PTX version to write (8.0, or the first that knows them), and the first LLVM.
_NVIDIA = (
    ("75 80 86 87 89 90 90a", 80, OLDEST_LLVM),
    ("100 100a 101 101a", 86, 20),
    ("120 120a", 87, 20),
    ("100f 101f 103 103a 103f 120f 121 121a 121f", 88, 21),
    ("88 110 110a 110f", 90, 22),
)
PTX_VERSIONS = {f"sm_{n}": ptx for numbers, ptx, _ in _NVIDIA for n in numbers.split()}
_FIRST_LLVM = {f"gfx{n}": row.first_llvm for row in _AMD for n in row.numbers.split()} | {
    f"sm_{n}": llvm for numbers, _, llvm in _NVIDIA for n in numbers.split()
}


def isa_version_of(name: str) -> int | None:
    """Read the version out of a name such as gfx90a or sm_90a."""
    if amd := re.fullmatch(r"gfx([6-9]|[1-9][0-9])([0-9a-f])([0-9a-f])", name):
        return int(amd[1]) * 1000 + int(amd[2], 16) * 100 + int(amd[3], 16)
    nvidia = re.fullmatch(r"sm_([0-9]{2,3})[af]?", name)
    return int(nvidia[1]) * 10 if nvidia else None


def _amd(name: str, row: _Row) -> Processor:
    version = row.isa_version or isa_version_of(name) or 0
    features, family = tuple(row.id_features.split()), row.family and f"gfx{row.family}"
    return Processor(name, AMDGPU.triple, version, row.waves, features, family)


def _table() -> dict[str, Processor]:
    amd = [_amd(f"gfx{number}", row) for row in _AMD for number in row.numbers.split()]
    nvidia = [Processor(sm, NVIDIA.triple, isa_version_of(sm) or 0, _32) for sm in PTX_VERSIONS]
    ordered = sorted(amd + nvidia, key=lambda p: (p.triple, p.isa_version, not p.is_family, p.name))
    return {processor.name: processor for processor in ordered}


PROCESSORS = _table()


def known_to(llvm_major: int) -> frozenset[str]:
    """The names in the table that this version of LLVM generates code for."""
    return frozenset(name for name, first in _FIRST_LLVM.items() if first <= llvm_major)


def processor_in_triple(spelling: str) -> str | None:
    """Return the processor or family that a triple such as amdgpu9.0a-amd-amdhsa names."""
    version = re.match(r"amdgpu([0-9]+)(?:\.([0-9a-f]{1,2}))?-", spelling)
    if not version:
        return None
    major, rest = version.groups("")
    if len(rest) == 2:
        return f"gfx{major}{rest}"
    if rest:
        return f"gfx{major}-{rest}-generic"
    # A generation alone stands for its first family. The oldest generations have none.
    generation = [p for p in PROCESSORS.values() if p.generation == f"gfx{major}"]
    if not generation:
        return f"gfx{major}-generic"
    return next((processor.name for processor in generation if processor.is_family), None)


def unknown_processor(name: str, known: Collection[str]) -> UnknownProcessor:
    """A name of the right form may be a GPU that is newer than the table, so say how to add it."""
    family = re.fullmatch(r"gfx([0-9]{1,2})(?:-([0-9]))?-generic", name)
    version = isa_version_of(f"gfx{family[1]}{family[2] or 0}0" if family else name)
    if version is None:
        return UnknownProcessor(f"unknown processor {name}{suggestion(name, known)}")
    architecture = architecture_of_processor(name)
    kin = [p for p in PROCESSORS.values() if p.architecture is architecture]
    like = min(
        (processor for processor in kin if processor.is_family == bool(family)),
        key=lambda processor: abs(processor.isa_version - version),
    )
    entry = f"like: {like.name}" + (f", isa_version: {version}" if family else "")
    return UnknownProcessor(
        f"unknown processor {name}; the nearest that devlibs knows is {like.name}. If your LLVM "
        f"has {name}, build with --llvm and add this to variants.yaml:\n"
        f"  processors:\n    {name}: {{{entry}}}"
    )

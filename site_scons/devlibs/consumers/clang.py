"""The arguments that make clang use a selection. Commands and config files share them."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from devlibs.consumers import answers, layout
from devlibs.errors import TargetError
from devlibs.store.catalogue import Selection
from devlibs.store.link_order import ChosenLibrary
from devlibs.store.manifest import Manifest
from devlibs.targets import Variant
from devlibs.targets.llvm_versions import NEWEST_LLVM, llvm_version

# The features that clang's driver has options for, which alone reach just the device's compile.
_MODES = {"cumode": "cumode", "tgsplit": "tgsplit", "precise-memory": "amdgpu-precise-memory-op"}
# clang takes every --hip-device-lib as relative to some search path, even an absolute one.
FROM_THE_TOP = "--hip-device-lib-path=/"


def quietly(arguments: Iterable[str]) -> list[str]:
    """The same arguments serve the compile and the link, and each ignores some."""
    return ["--start-no-unused-arguments", *arguments, "--end-no-unused-arguments"]


class SelectionInUse(NamedTuple):
    """A selection as one compile uses it. Its folders are spelled as clang is to see them."""

    chosen: Selection
    headers: Sequence[str] = ()
    code_object_version: int | None = None
    features: Sequence[str] = ()  # beyond the wave size and the pins
    clang_major: int | None = None  # where the user has said which it is

    def arguments(self, consumer: str, rocm: Manifest | None) -> list[str]:
        """For a compile with no other device libraries. clang picks from the folder `rocm`."""
        own = {"hip": self._hip, "opencl": self._opencl, "openmp": self._openmp, "lto": self._lto}
        # clang picks the file for its own code object version, if it links all that are used.
        is_free = bool(rocm) and consumer in ("hip", "opencl") and not layout.further(self.chosen)
        return quietly([*self.target(consumer), *own[consumer](rocm), *self.common(is_free)])

    def additions(self, consumer: str) -> list[str]:
        """For a compile that has ROCm's libraries already. They name no target."""
        libraries = self.added(consumer)
        if consumer == "hip":
            own = [word for each in self.added_to_hip() for word in ("-Xarch_device", each)]
        elif consumer == "opencl":
            own = _linked_at_compile(self.bitcode(libraries))
        else:
            own = self._offload_archives(libraries)
        return [*own, *self.common()]

    def added(self, consumer: str) -> list[ChosenLibrary]:
        """clang links its own files first, so a library brings what it needs of them again.

        ROCm's own set has nothing else to add, and then serves those that were added before it.
        """
        everything = self.chosen.libraries if consumer == "opencl" else self._outside_opencl
        return layout.further(self.chosen) or everything

    def added_to_hip(self) -> list[str]:
        """-Xclang would reach the host's compile too, and --hip-device-lib turns ROCm's off."""
        paths = self.bitcode(self.added("hip"))
        return [f"-Wp,-mlink-builtin-bitcode,{path}" for path in paths]

    def target(self, consumer: str) -> list[str]:
        request, architecture = self.chosen.request, self.chosen.request.architecture
        if consumer not in architecture.consumers:
            raise TargetError(
                f"clang compiles no {consumer} for {request.cpu}; "
                f"use one of {', '.join(architecture.consumers)}"
            )
        has_host = consumer in ("hip", "openmp")
        if has_host:
            words = ["-fopenmp"] * (consumer == "openmp") + [f"--offload-arch={request.target_id}"]
        else:
            words = [f"--target={request.triple}", f"{architecture.cpu_option}={request.target_id}"]
        if architecture.isa_feature:
            return words + [f"--cuda-feature={f}" for f in (*request.features, *self.features)]
        modes = ["-mwavefrontsize64"] if request.wave != request.processor.waves[0] else []
        for feature in self.features:
            if option := _MODES.get(feature[1:]):
                modes.append(f"-m{'no-' * (feature[0] == '-')}{option}")
            elif has_host:
                raise TargetError(
                    f"clang has no option that gives {feature} to {consumer}'s device code alone; "
                    "leave it out, or link with `devlibs link`"
                )
            else:
                modes += ["-Xclang=-target-feature", f"-Xclang={feature}"]
                modes += [f"-Wl,-mllvm,-mattr={feature}"] * (consumer == "lto")
        # Under OpenMP, clang drops a bare -mwavefrontsize64.
        device = ["-Xarch_device"] * (consumer == "openmp")
        return words + [word for mode in modes for word in (*device, mode)]

    def common(self, is_free: bool = False) -> list[str]:
        words = [word for folder in self.headers for word in ("-isystem", folder)]
        if guards := layout.in_each_set(self.chosen, layout.GUARD_HEADER):
            # clang pastes an -include into a directive, where a quote in the path would end it.
            words += [word for guard in guards for word in ("-idirafter", str(guard.parent))]
            words += ["-include", layout.GUARD_HEADER]
        return words + self.version_arguments(is_free)

    @property
    def version(self) -> int | None:
        """The code object version to link the libraries for, where clang does not choose it."""
        default = max(map(layout.built_in_version, self.chosen.manifests))
        return self._fixed_version or self.chosen.request.processor.code_object_version(default)

    def version_arguments(self, is_free: bool = False) -> list[str]:
        """Saying nothing lets the user's own flag clash with the libraries, wherever it stands."""
        version = self._fixed_version if is_free else self.version
        readers = (max(manifest.llvm for manifest in self.chosen.manifests), NEWEST_LLVM)
        is_default = all(version == llvm_version(each).code_object_version for each in readers)
        return [f"-mcode-object-version={version}"] if version and not is_default else []

    def bitcode(self, libraries: Sequence[ChosenLibrary]) -> list[Path]:
        """Any compile that linked the sanitizer's own file would get all of it."""
        libraries = [each for each in libraries if each.library.name != layout.SANITIZER]
        own = [layout.for_compile(each.manifest) / each.library.bitcode for each in libraries]
        return own + layout.for_bitcode_link(libraries, self.version)[len(own) :]

    def hip_files(self) -> tuple[list[Path], list[Path]]:
        """The bitcode to name with --hip-device-lib, and the headers that stand in for clang's own
        choice of files, which that turns off."""
        chosen = self.chosen
        having = [
            each.manifest for each in chosen.libraries if each.library.name == layout.SANITIZER
        ]
        sanitizer = [m for m in having[:1] if layout.SANITIZER_BITCODE in m.files]
        bitcode = [layout.for_compile(m) / layout.SANITIZER_BITCODE for m in sanitizer]
        bitcode += self.bitcode(self._outside_opencl)
        headers = layout.in_each_set(chosen, layout.MATH_HEADER)[:1]
        return bitcode, headers + [m.directory / layout.SANITIZER_HEADER for m in sanitizer]

    def link_options(self) -> list[str]:
        """What an LTO link needs besides the archives."""
        options, request = ["-flto", "-nogpulib"], self.chosen.request
        options += [f"-Wl,{option}" for option in wave_for_lld(request)]  # The guards test it.
        is_fragile = (llvm_version(each.llvm).lto_must_optimise for each in self.chosen.manifests)
        if request.architecture.uses_rocm and any(is_fragile):
            options.append("-Wl,--lto-newpm-passes=lto<O2>")
        return options

    @property
    def _fixed_version(self) -> int | None:
        if not self.chosen.request.architecture.code_object_versions:
            return None
        pinned = filter(None, map(layout.pinned_version, self.chosen.manifests))
        return self.code_object_version or next(pinned, None)

    @property
    def _outside_opencl(self) -> list[ChosenLibrary]:
        return layout.outside_opencl(self.chosen)

    def _hip(self, rocm: Manifest | None) -> list[str]:
        if rocm and not layout.further(self.chosen):
            return [_rocm_path(rocm)]
        bitcode, headers = self.hip_files()
        if rocm := layout.rocm_folder(self.chosen):
            bitcode += [rocm.directory / name for name in layout.target_files(self.chosen.request)]
        included = (word for header in headers for word in ("-include", header.name))
        return [FROM_THE_TOP, *(f"--hip-device-lib={path}" for path in bitcode), *included]

    def _opencl(self, rocm: Manifest | None) -> list[str]:
        libraries = layout.further(self.chosen) if rocm else self.chosen.libraries
        own = _linked_at_compile(self.bitcode(libraries))
        return [_rocm_path(rocm) if rocm else "-nogpulib", *own]

    def _openmp(self, rocm: Manifest | None) -> list[str]:
        """clang links only ocml at the compile. The device link takes the rest from archives."""
        # For the host too, -nogpulib would leave out OpenMP's device runtime.
        own = [_rocm_path(rocm)] if rocm else ["-Xarch_device", "-nogpulib"]
        return own + self._offload_archives(self._outside_opencl)

    def _lto(self, rocm: Manifest | None) -> list[str]:
        # With the guard in it, the kernel's object clashes with every other variant's archives.
        guards = _linked_at_compile(layout.in_each_set(self.chosen, layout.GUARD_BITCODE))
        # clang would turn these calls into intrinsics, which back ends lack or approximate.
        math = dict.fromkeys(n for each in self.chosen.libraries for n in each.library.math.split())
        archives = [w for each in self._archives(self.chosen.libraries) for w in ("-Xlinker", each)]
        return [*self.link_options(), *archives, *guards, *(f"-fno-builtin-{n}" for n in math)]

    def _offload_archives(self, libraries: Sequence[ChosenLibrary]) -> list[str]:
        words = [*self._archives(libraries), *wave_for_lld(self.chosen.request)]
        return for_offload_link(self._offload_triples, words)

    @property
    def _offload_triples(self) -> list[str]:
        """clang-linker-wrapper compares triples as text, so each spelling needs its own options.

        An older one would hand the options for a triple that it does not know to every link.
        """
        request = self.chosen.request
        oldest = self.clang_major or max(manifest.llvm for manifest in self.chosen.manifests)
        if not llvm_version(oldest).has_versioned_triples:
            return [request.triple]
        versioned = (t for p in answers.processors_served(request) for t in p.versioned_triples)
        return [request.triple, *dict.fromkeys(versioned)]

    def _archives(self, libraries: Sequence[ChosenLibrary]) -> list[str]:
        guards = layout.in_each_set(self.chosen, layout.LINK_GUARD)
        words = [*map(str, guards), *map(str, layout.for_archive_link(libraries, self.version))]
        is_unlike = self.features or layout.names_a_family(self.chosen)
        if is_unlike and self.chosen.request.architecture.uses_rocm:
            # A function's own target replaces the link's, so only inlining gives it the kernel's.
            words.append("--plugin-opt=-amdgpu-function-calls=false")
        return words


def for_offload_link(triples: Iterable[str], words: Sequence[str]) -> list[str]:
    return [each for triple in triples for w in words for each in (f"-Xoffload-linker-{triple}", w)]


def wave_for_lld(request: Variant) -> list[str]:
    """clang-linker-wrapper never tells lld the wave size, and nor do some clangs."""
    is_default = request.wave == request.processor.waves[0]
    return [] if is_default else [f"-plugin-opt=-mattr=+wavefrontsize{request.wave}"]


def _rocm_path(rocm: Manifest) -> str:
    return f"--rocm-device-lib-path={layout.for_compile(rocm)}"


def _linked_at_compile(paths: Iterable[Path]) -> list[str]:
    return [f"-Xclang={word}" for path in paths for word in ("-mlink-builtin-bitcode", path)]

"""The arguments that make clang use one variant. Commands and config files share them."""

from dataclasses import dataclass

from devlibs.consumers import layout
from devlibs.errors import TargetError
from devlibs.store.manifest import Library, Manifest
from devlibs.targets import AMDGCN, Variant
from devlibs.targets.controls import safe_options

_CURRENT_VERSION = 6  # The code object version that clang now defaults to.


def consumers_of(variant: Variant) -> tuple[str, ...]:
    return ("hip",) * (variant.triple == AMDGCN) + ("opencl", "openmp", "lto")


def cpu_option(variant: Variant) -> str:
    return "-mcpu" if variant.triple == AMDGCN else "-march"


def hip_bitcode(manifest: Manifest, request: Variant, version: int | None = None) -> list[str]:
    """The files to name with --hip-device-lib, which turns clang's own choice off."""
    names = [library.bitcode for library in layout.outside_opencl(manifest)]
    if layout.is_rocm_style(manifest):
        names += [layout.wave_file(request.wave), layout.isa_file(request.cpu)]
    return names + layout.options_files(manifest, version)


def version_arguments(manifest: Manifest, version: int | None) -> list[str]:
    """Saying nothing lets the user's own flag clash with the libraries, wherever it stands."""
    is_default = version == safe_options(manifest.llvm).code_object_version == _CURRENT_VERSION
    return [f"-mcode-object-version={version}"] if version and not is_default else []


@dataclass(frozen=True)
class Use:
    """A variant as one compile uses it. The folders are spelled as clang is to see them."""

    manifest: Manifest
    request: Variant
    directory: str
    headers: str | None
    code_object_version: int | None = None

    def arguments(self, consumer: str) -> list[str]:
        if consumer not in consumers_of(self.request):
            raise TargetError(
                f"clang compiles no {consumer} for {self.request.cpu}; "
                f"use one of {', '.join(consumers_of(self.request))}"
            )
        own = {"hip": self._hip, "opencl": self._opencl, "openmp": self._openmp, "lto": self._lto}
        shared = ["-isystem", self.headers] if self.headers else []
        if self.request.triple == AMDGCN:
            # clang pastes an -include into a directive, where a quote in the path would end it.
            shared += ["-idirafter", self.directory, "-include", layout.GUARD_HEADER]
        # Under OpenMP, clang drops a bare -mwavefrontsize64.
        device = ["-Xarch_device"] if consumer == "openmp" and self.request.triple == AMDGCN else []
        shared += [word for mode in self._modes() for word in (*device, mode)]
        # The same arguments serve the compile and the link, and each ignores some.
        quiet = ["--start-no-unused-arguments", *own[consumer](), *shared]
        return [*quiet, "--end-no-unused-arguments"]

    def link_options(self) -> list[str]:
        """What an LTO link needs besides the archives."""
        return [*self._lto_link([]), *self._modes()]

    def _modes(self) -> list[str]:
        if self.request.triple != AMDGCN:
            return [f"--cuda-feature={feature}" for feature in self.request.features]
        return [] if self.request.wave == self.request.processor.waves[0] else ["-mwavefrontsize64"]

    def _hip(self) -> list[str]:
        target = f"--offload-arch={self.request.target_id}"
        if layout.is_only_rocm(self.manifest):
            return [target, *self._rocm_folder()]
        names = hip_bitcode(self.manifest, self.request, self._version)
        return [
            target,
            f"--hip-device-lib-path={self.directory}",
            *(f"--hip-device-lib={name}" for name in names),
            *self._version_arguments(),
        ]

    def _opencl(self) -> list[str]:
        names = [library.bitcode for library in self.manifest.libraries]
        names += layout.options_files(self.manifest, self._version)
        own = [*self._linked_at_compile(names), *self._version_arguments()]
        if not layout.is_rocm_style(self.manifest):
            return [*self._direct_target(), "-nogpulib", *own]
        # clang links ROCm's files first, so a further library brings what it needs of them again.
        further = [] if layout.is_only_rocm(self.manifest) else own
        return [*self._direct_target(), *self._rocm_folder(), *further]

    def _openmp(self) -> list[str]:
        """clang links only ocml at the compile. The device link takes the rest from archives."""
        is_rocm = layout.is_rocm_style(self.manifest)
        linker = f"-Xoffload-linker-{self.request.triple}"
        return [
            "-fopenmp",
            f"--offload-arch={self.request.target_id}",
            *(self._rocm_folder() if is_rocm else []),
            *self._version_arguments(),
            *self._archives(linker, layout.outside_opencl(self.manifest)),
        ]

    def _lto(self) -> list[str]:
        # With the guard in it, the kernel's object clashes with every other variant's archives.
        guard = self._linked_at_compile([layout.GUARD_BITCODE])
        return [*self._lto_link(self.manifest.libraries), *guard, *self._version_arguments()]

    def _lto_link(self, libraries: list[Library]) -> list[str]:
        link = [*self._direct_target(), "-flto", "-nogpulib"]
        if self.manifest.llvm == 19 and self.request.triple == AMDGCN:
            # That back end crashes on an unused function, which a link at -O0 does not remove.
            link.append("-Wl,--lto-newpm-passes=lto<O2>")
        return link + self._archives("-Xlinker", libraries)

    def _path(self, name: str) -> str:
        return f"{self.directory}/{name}"

    def _direct_target(self) -> list[str]:
        request = self.request
        return [f"--target={request.triple}", f"{cpu_option(request)}={request.target_id}"]

    def _rocm_folder(self) -> list[str]:
        chosen = self.code_object_version or layout.pinned_version(self.manifest)
        version = [f"-mcode-object-version={chosen}"] if chosen else []
        return [f"--rocm-device-lib-path={self.directory}", *version]

    @property
    def _version(self) -> int | None:
        """The code object version to link the libraries for, where clang does not choose it."""
        if self.request.triple != AMDGCN:
            return None
        needed = _CURRENT_VERSION if self.request.processor.is_family else None
        chosen = self.code_object_version or layout.pinned_version(self.manifest)
        return chosen or needed or layout.built_in_version(self.manifest)

    def _version_arguments(self) -> list[str]:
        return version_arguments(self.manifest, self._version)

    def _linked_at_compile(self, names: list[str]) -> list[str]:
        pairs = (("-mlink-builtin-bitcode", self._path(name)) for name in names)
        return [f"-Xclang={word}" for pair in pairs for word in pair]

    def _archives(self, option: str, libraries: list[Library]) -> list[str]:
        names = layout.for_archive_link(self.manifest, libraries, self._version)
        return [word for name in names for word in (option, self._path(name))]

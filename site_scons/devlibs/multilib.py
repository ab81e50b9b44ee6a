"""The Python API."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Protocol

from devlibs.files import PathLike
from devlibs.llvm import forks
from devlibs.store import search
from devlibs.store.catalogue import Catalogue, Selection

if TYPE_CHECKING:
    from devlibs.link.request import ReadObserver
    from devlibs.llvm.pipeline import Extension
    from devlibs.llvm.toolchain import Toolchain


class _ParsedModule(Protocol):
    def as_bitcode(self) -> bytes: ...


class _BuiltModule(Protocol):
    def get_identified_types(self) -> object: ...


KernelInput = bytes | PathLike | _ParsedModule | _BuiltModule
Output = Literal["hsaco", "object", "asm", "bitcode", "ir"]


class Multilib:
    """Built variants: those in `dist`, else on DEVLIBS_PATH, else in the install prefixes.

    `dist` may be a list. Every set that is found serves each request, unless `sets` or `libraries`
    narrow it.

    `llvm` names an LLVM installation to link with. Without it, links run in the system's libLLVM
    if that has llvmlite's version and `system_llvm` allows it, else in llvmlite. `clang` compiles
    kernels that are source files. Every method is safe from threads, and raises `DevlibsError`.
    """

    def __init__(
        self,
        dist: PathLike | Sequence[PathLike] | None = None,
        *,
        llvm: PathLike | None = None,
        clang: str | None = None,
        system_llvm: bool = True,
    ) -> None:
        self.roots = tuple(search.roots(dist))
        self._catalogue = Catalogue(self.roots)
        self._llvm, self._clang = Path(llvm).absolute() if llvm else None, clang
        self._system_llvm = system_llvm

    def _toolchain(self) -> "Toolchain":
        with forks.postponed:
            from devlibs.llvm.toolchain import Toolchain

        return Toolchain.find(self._llvm, self._clang, self._system_llvm)

    def variants(self) -> list[Selection]:
        return [Selection(found, found.variant) for found in self._catalogue.manifests()]

    def select(
        self,
        mcpu: str,
        wave: int | str | None = None,
        mattr: str | None = None,
        *,
        llvm_version: int | None = None,
        sets: Sequence[str] = (),
        libraries: Sequence[str] = (),
    ) -> Selection:
        """Choose the variant for a target ID, among those that LLVM `llvm_version` can read."""
        toolchain = self._toolchain() if mattr and self._llvm else None  # It knows the features.
        request = self._catalogue.request(mcpu, wave, mattr, toolchain)
        return self._catalogue.select(request, llvm_version, _names(sets), _names(libraries))

    def link(
        self,
        kernel: KernelInput | Sequence[KernelInput],
        mcpu: str | None = None,
        wave: int | str | None = None,
        mattr: str | None = None,
        *,
        sets: Sequence[str] = (),
        libraries: Sequence[str] = (),
        opt: int = 2,
        emit: Output | None = None,
        finite_only: bool | None = None,
        unsafe_math: bool | None = None,
        flush_denormals: bool | None = None,
        rounded_sqrt: bool | None = None,
        code_object_version: int | None = None,
        loop_vectorize: bool | None = None,
        slp_vectorize: bool | None = None,
        interleave: bool | None = None,
        unroll: bool | None = None,
        inline_threshold: int | None = None,
        atomic_optimizer: Literal["dpp", "iterative", "none"] = "iterative",
        passes: str | None = None,
        extensions: "Mapping[str, Extension | Sequence[Extension]] | None" = None,
        flags: Sequence[str] = (),
        on_stage: Callable[[str, str], object] | None = None,
        _on_read: "ReadObserver | None" = None,
    ) -> bytes:
        """Link one kernel, or several together. docs/linking.md describes each argument.

        What is left None comes from the kernel, else from the processor or the safe default.
        """
        with forks.postponed:  # Imported here so that selecting loads none of it.
            from devlibs.link import request
            from devlibs.link.job import LinkJob
            from devlibs.llvm.engine import ATOMIC_STRATEGIES, Tuning
            from devlibs.llvm.pipeline import Pipeline
            from devlibs.targets.controls import Options

        callbacks = request.Callbacks(on_stage, _on_read)
        added = callbacks.sendable(extensions or {})
        if passes:
            added.setdefault("optimizer-last", []).append(passes)
        tuning = Tuning(opt, loop_vectorize, slp_vectorize, interleave, unroll, inline_threshold)
        job = LinkJob(
            self.roots,
            _names(sets),
            _names(libraries),
            self._toolchain(),
            request.inputs(kernel),
            mcpu,
            wave,
            mattr,
            Options(finite_only, unsafe_math, flush_denormals, rounded_sqrt, code_object_version),
            Pipeline(tuning, added).checked(),
            emit and request.choice("output", emit, request.OUTPUTS),
            request.choice("atomic optimizer", atomic_optimizer, list(ATOMIC_STRATEGIES)),
            _names(flags),
            on_stage is not None,
            _on_read is not None,
        )
        return callbacks.run(job)


def _names(given: Sequence[str]) -> list[str]:
    return given.split() if isinstance(given, str) else list(given)

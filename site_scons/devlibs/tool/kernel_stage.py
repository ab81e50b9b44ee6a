"""A kernel as a stage of a build: linked again when anything that went into it changes."""

import os
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from devlibs.build import virtual_files
from devlibs.build.dependencies import Dependencies, Inputs, all_steady, of_hooks, until_steady
from devlibs.build.plan import Plan
from devlibs.build.stage import Stage, fingerprint
from devlibs.files import digest, write_atomically
from devlibs.llvm import clang, commands, hooks, programs
from devlibs.llvm.toolchain import EngineKind
from devlibs.multilib import Multilib
from devlibs.store import manifest, search
from devlibs.store.catalogue import variant_folders


class LinkedKernel(NamedTuple):
    code: bytes
    dependencies: list[Dependencies]


class KernelStage(Stage[LinkedKernel]):
    """`options` are `Multilib.link`'s, and `functions` stands for the callables among them."""

    def __init__(
        self,
        plan: Plan,
        name: str,
        folder: Path,
        paths: Sequence[Path],
        builds: Sequence[Path],
        options: Mapping[str, Any],
        functions: object,
    ) -> None:
        super().__init__(plan, f".kernels/{digest(name)[:16]}", LinkedKernel, folder=folder)
        self._paths = [self._portable(str(path)) for path in paths]
        self._builds, self._options, self._functions = builds, options, functions

    def _portable(self, path: str) -> str:
        return path.removeprefix(f"{self.folder}/")

    def signature(self) -> object:
        steps = {
            point: [self._portable(step) if isinstance(step, str) else None for step in added]
            for point, added in self._options["extensions"].items()
        }
        options = {**self._options, "extensions": steps, "on_stage": None}
        # A manifest holds the digests of its variant, and the compiler reports the headers.
        variants = [digest((folder / manifest.NAME).read_bytes()) for folder in self._variants()]
        settings = self.plan.declared_inputs, commands.source_date_epoch(), self._functions
        return self._paths, sorted(options.items()), variants, settings, self._tools()

    def _variants(self) -> list[Path]:
        return [folder for root in search.roots(self._builds) for folder in variant_folders(root)]

    def _just_built(self) -> Iterator[str]:
        """A file that is first seen a moment after it was written would have the link run twice."""
        variants = self._variants()
        yield from (str(folder / manifest.NAME) for folder in variants)
        for folder in (*search.roots(self._builds), *variants):
            for above, _, names in os.walk(folder / "include"):
                yield from (f"{above}/{name}" for name in names)

    def _tools(self) -> object:
        toolchain = self.plan.toolchain
        languages = {clang.LANGUAGES.get(os.path.splitext(path)[1]) for path in self._paths}
        linker = self._options["emit"] == "hsaco" and programs.identity(toolchain.linker()[0])
        if languages == {None}:
            return linker
        compiler, flags = toolchain.compiler(), self._options["flags"]
        if programs.decides_by_flags(compiler.driver[0], flags):
            return linker, compiler.identity
        asked = [*compiler.driver, "-nogpulib", "-ffile-compilation-dir=.", *flags, "-c", "-xc"]
        program, *words = clang.expansion([*asked, "--target=amdgcn-amd-amdhsa"], self.folder)
        return linker, compiler.identity, programs.identity(program), words

    def wrote(self, code: bytes) -> bool:
        return self.evidence().fingerprint == fingerprint(code)

    def _essence(self, result: LinkedKernel) -> object:
        return result.code

    def _dependencies(self, result: LinkedKernel) -> list[Dependencies]:
        return result.dependencies

    def _compute(self, previous: LinkedKernel | None) -> LinkedKernel:
        return until_steady(lambda attempt: self._link())

    def _link(self) -> LinkedKernel:
        plan, folder, flags = self.plan, self.folder, self._options["flags"]
        named = [*self._paths, *plan.watcher.files_named_by(flags, folder)]
        for path in (*named, *self._just_built()):
            plan.watcher.digest(folder, path)  # To compare with, afterwards.
        since = time.time_ns()
        reports: list[tuple[list[str], list[str] | None, hooks.HookReads | None]] = [
            (named, None, None)
        ]
        shown = virtual_files.arguments(plan.overlay, frozenset(), plan.scratch)
        # With the build's own LLVM, so that the signature covers what makes the result.
        toolchain = plan.toolchain
        is_borrowed = toolchain.engine.kind is not EngineKind.LLVMLITE
        multilib = Multilib(
            self._builds, llvm=toolchain.prefix, clang=toolchain.clang, system_llvm=is_borrowed
        )
        code = multilib.link(
            [self._input(path) for path in self._paths],
            **{**self._options, "flags": [*flags, *clang.through_driver(shown)]},
            _on_read=lambda *report: reports.append(report),
        )
        runs = [self._inputs(read, searched, since) for read, searched, _ in reports if read]
        hooked = [of_hooks(looked, folder, folder) for *_, looked in reports if looked]
        return LinkedKernel(code, [*all_steady(plan.watcher.record(folder, runs)), *hooked])

    def _input(self, path: str) -> Path:
        """A source that is generated, or in a repository, includes what stands beside its name."""
        named, suffix = str(self.folder / path), os.path.splitext(path)[1]
        if (found := self.plan.overlay.locate(named)) == named or suffix not in clang.LANGUAGES:
            return Path(self._portable(found))
        stub = self.plan.scratch / f"{digest(named)[:8]}-{os.path.basename(path)}"
        write_atomically(stub, os.fsencode(f'#include "{named}"\n'))
        return stub

    def _inputs(self, read: list[str], searched: list[str] | None, since: int) -> Inputs:
        files = [self._portable(p) for p in read if not p.startswith(f"{self.plan.scratch}/")]
        folders = None if searched is None else list(map(self._portable, searched))
        return Inputs(files, folders, since, self._options["flags"])

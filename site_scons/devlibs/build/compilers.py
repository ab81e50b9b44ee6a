"""The compiler commands of one build, and what is prepared once for each."""

import os
import re
import threading
import time
from collections.abc import Callable, Collection, Hashable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from devlibs.build import precompiled, target_macros
from devlibs.build.default_header import DefaultHeaderStage
from devlibs.build.plan import Plan
from devlibs.build.precompiled import PrecompiledCommand
from devlibs.build.sources import Source
from devlibs.build.target_macros import MacroDifferences, TargetMacros
from devlibs.errors import BuildError
from devlibs.files import digest, write_atomically
from devlibs.llvm import clang, programs, workers
from devlibs.llvm.clang import FrontEnd

_T = TypeVar("_T")

_REFUSED = {
    r"-fmodules|-fmodule-file=.*|-fmodule-map-file=.*|-fprebuilt-module-path=.*|-include-pch"
    r"|-i?vfsoverlay|-load|-plugin|-add-plugin|-working-directory.*|-F.*|-iframework.*|@.*": (
        "makes clang read files that it does not report, so a build could not follow them"
    ),
    r"-fpass-plugin=.*|-fsanitize=(.*,)?(\w*-?address|memory|thread)(,.*)?": (
        "asks for passes of clang's, which a build does not run; see pipeline in variants.yaml"
    ),
    r"[+-](wavefrontsize\d+|xnack|sramecc)": "chooses a target, which is for variants.yaml to do",
}


class Compilers:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._made: dict[Hashable, Any] = {}
        self._locks: dict[Hashable, threading.Lock] = {}

    def driver(self, source: Source, folder: Path) -> list[str]:
        def make() -> list[str]:
            assert source.language
            # A project that names its files absolutely still builds the same anywhere.
            flags = [f"-ffile-prefix-map={folder}=.", *source.flags]
            compiler = self._plan.toolchain.compiler()
            kind = source.language, source.triple
            return clang.driver_command(compiler, *kind, flags, source.system_headers)

        return self._once(("driver", source.command, folder), make)

    def identity(self, source: Source, folder: Path) -> object:
        """What decides a source's command, beyond its flags."""
        compiler = self._plan.toolchain.compiler()
        if (
            programs.decides_by_flags(compiler.driver[0], source.flags)
            and not source.system_headers
        ):
            return compiler.identity
        # Only the driver knows what a wrapper, a response file or this machine adds.
        program, *words = self.generic(source, folder).arguments
        portable = [word.replace(f"-prefix-map={folder}=", "-prefix-map=") for word in words]
        return compiler.identity, programs.identity(program), portable

    def generic(self, source: Source, folder: Path) -> FrontEnd:
        """The command that names no processor."""

        def make() -> FrontEnd:
            assert source.language
            expanded = clang.expansion(self.driver(source, folder), folder)
            _refuse_what_cannot_be_followed(expanded, source)
            return FrontEnd.of(expanded, source.language, folder)

        return self._once(("generic", source.command, folder), make)

    def differences(
        self, generic: FrontEnd, triple: str, questions: Collection[str] = ()
    ) -> dict[str, MacroDifferences]:
        """By the name of the variant. The same mapping grows as questions are answered."""
        asked = target_macros.essential(generic)

        def ask(new: Collection[str]) -> dict[str, MacroDifferences]:
            return TargetMacros(self._plan, asked, triple, new).result().by_variant

        known = self._once(key := ("macros", asked.arguments, asked.language), lambda: ask(()))
        with self._locks[key]:
            if new := [name for name in questions if name not in next(iter(known.values())).lines]:
                for variant, answers in ask(new).items():
                    known[variant] = answers._replace(lines=known[variant].lines | answers.lines)
        return known

    def after(self, front_end: FrontEnd, prelude: str) -> FrontEnd:
        def make() -> Path:
            write_atomically(path := self._scratch_file(prelude, ".h"), prelude.encode())
            return path

        return front_end.after(self._once(("prelude", prelude), make))

    def with_default_header(self, command: PrecompiledCommand) -> PrecompiledCommand:
        return self._precompiled(command, precompiled.default_header)

    def with_kept_header(
        self, command: PrecompiledCommand, triple: str, may_make: bool
    ) -> PrecompiledCommand:
        """As `with_default_header`, for the first command of a library, whose header is kept."""
        output = self._scratch_file(command, ".pch")
        make = partial(DefaultHeaderStage, self._plan, command.front_end, triple, output)
        stage = self._once(("header stage", command), make)
        if not may_make and not stage.is_current():
            return command
        if self._once(("header owner", stage.name), lambda: stage) is not stage:
            return self.with_default_header(command) if may_make else command
        return self._once(("kept header", command), stage.command)

    def through(self, command: PrecompiledCommand, folder: str, include: str) -> PrecompiledCommand:
        """For the sources in a folder that open with this include, if that changes nothing."""

        def make() -> PrecompiledCommand:
            made = self._precompiled(command, precompiled.opening_header, folder, include)
            own = [path for path in made.read if path not in command.read]
            texts = (self._plan.watcher.text(command.front_end.folder, path) for path in own)
            flags = map(os.fsencode, command.front_end.values_of("-D"))
            return made if precompiled.keeps_meaning([*texts, *flags]) else command

        return self._once(("through", command, folder, include), make)

    def _precompiled(
        self, command: PrecompiledCommand, work: Callable[..., Any], *arguments: str
    ) -> PrecompiledCommand:
        def make() -> PrecompiledCommand:
            since, output = command.since or time.time_ns(), self._scratch_file(key, ".pch")
            if not (made := workers.run(work, command.front_end, *arguments, output)):
                return command
            own = self._plan.outside_scratch(made[1].read)
            return PrecompiledCommand(made[0], (*command.read, *own), since)

        return self._once(key := (work.__name__, command, arguments), make)

    def _scratch_file(self, key: object, suffix: str) -> Path:
        return self._plan.scratch / f"{digest(repr(key))[:16]}{suffix}"

    def _once(self, key: Hashable, make: Callable[[], _T]) -> _T:
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self._made:
                self._made[key] = make()
            made: _T = self._made[key]
            return made


def _refuse_what_cannot_be_followed(expanded: list[str], source: Source) -> None:
    for name, *value in clang.options_in(expanded[2:]):
        word = value[0] if name == "-target-feature" else name
        for pattern, cause in _REFUSED.items():
            if re.fullmatch(pattern, word):
                raise BuildError(f"the flags give clang {word}, which {cause}")
        is_ours = value == [clang.HIP_STAND_IN] and source.language == "hip"
        if (name == "-target-cpu" and not is_ours) or (
            name == "-triple" and value != [source.triple]
        ):
            raise BuildError(f"the flags choose {value[0]}, which is for variants.yaml to do")

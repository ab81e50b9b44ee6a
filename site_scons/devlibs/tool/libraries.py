"""env.DeviceLibraries."""

import atexit
import contextlib
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from SCons.Errors import UserError
from SCons.Script import GetOption

from devlibs.build import build_folder, compile_commands
from devlibs.build.library import LibraryStage
from devlibs.build.plan import Plan, Request, plan
from devlibs.build.run import Build
from devlibs.build.shard import Shard
from devlibs.build.stage import Stage
from devlibs.config import document
from devlibs.config.project import bundled_config
from devlibs.errors import DevlibsError, counted
from devlibs.files import PathLike
from devlibs.llvm.pipeline import FileFunction
from devlibs.llvm.toolchain import Toolchain
from devlibs.progress import Progress
from devlibs.store.index import INDEX
from devlibs.tool import nodes
from devlibs.tool.declarations import DeviceLibrary
from devlibs.tool.generated import GeneratedFiles


def device_libraries(
    env: Any,
    out: PathLike,
    config: PathLike | Mapping[str, Any] | None = None,
    *,
    libraries: DeviceLibrary | Sequence[DeviceLibrary] = (),
    targets: str | Sequence[str] = (),
    preset: str | None = None,
    from_rocm: PathLike | None = None,
    dist: Any = (),
    llvm: PathLike | None = None,
    system_llvm: bool = True,
    clang: str | None = None,
    build_dir: PathLike | None = None,
    cache: PathLike | None = None,
    compile_commands: bool = False,
) -> list[Any]:
    """Build a project's variants into `out`. Returns the node of its devlibs.json."""

    def source(path: PathLike | None) -> Path | None:
        return nodes.source_path(nodes.entry(env, path)) if path else None

    declared = [libraries] if isinstance(libraries, DeviceLibrary) else list(libraries)
    if not all(isinstance(each, DeviceLibrary) for each in declared):
        raise UserError("pass as libraries what DeviceLibrary returned")
    file = None if isinstance(config, Mapping) or not config else nodes.entry(env, config)
    named = [env.Dir("."), *filter(None, [file]), *(n for each in declared for n in each.named)]
    with nodes.refusing():
        keys = document.of(dict(config), "DeviceLibraries") if isinstance(config, Mapping) else None
    others = [nodes.entry(env, each) for each in env.Flatten(dist)]
    program = clang and env.subst(os.fspath(clang), raw=1)
    compiler = str(source(clang)) if program and "/" in program else program
    request = Request(
        nodes.output_path(env, out),
        nodes.source_path(file) if file else source(Path("variants.yaml") if keys else None),
        re.findall(r"[^,\s]+", " ".join(env.subst(each) for each in env.Flatten(targets))),
        preset and env.subst(preset),
        source(from_rocm),
        Toolchain.find(source(llvm), compiler, system_llvm),
        nodes.output_path(env, build_dir) if build_dir else None,
        dist=tuple(map(folder_of, others)),
        keys=keys,
        declared=[each.declaration for each in declared],
    )
    database = nodes.output_path(env, "compile_commands.json") if compile_commands else None
    first = file or env.fs.File(str(bundled_config()))
    made = [node for node in others if node.has_explicit_builder()]
    return [Libraries(env, request, [first, *made], named, source(cache), database).node]


def folder_of(node: Any) -> Path:
    """A set may be named by what `DeviceLibraries` returned, or by a folder that holds it."""
    return Path(node.dir.abspath) if node.name == INDEX else nodes.source_path(node)


def _is_shown(stage: Stage[Any]) -> bool:
    return isinstance(stage, Shard | LibraryStage | Build)


class Libraries(nodes.Work):
    """The project is read only when SCons comes to it, since any part of it may be generated."""

    def __init__(
        self,
        env: Any,
        request: Request,
        sources: list[Any],
        named: list[Any],
        cache: Path | None,
        database: Path | None,
    ) -> None:
        self.request, self.named, self.cache, self._database = request, named, cache, database
        self._progress = Progress()
        super().__init__(env, env.fs.File(str(request.out / INDEX)), sources)
        self.node.attributes.devlibs = self
        env.NoClean(self.node)  # It goes with the rest, if it is as we wrote it.

    @classmethod
    def behind(cls, env: Any, libraries: Sequence[Any]) -> "Libraries":
        attributes = getattr(next(iter(env.Flatten(libraries)), None), "attributes", None)
        if not isinstance(found := getattr(attributes, "devlibs", None), cls):
            raise UserError("pass as libraries what DeviceLibraries returned")
        return found

    @cached_property
    def _generated(self) -> GeneratedFiles:
        return GeneratedFiles(self.env, self.node, self.named)

    @cached_property
    def plan(self) -> Plan:
        return plan(replace(self.request, overlay=self._generated.overlay), self._progress)

    @cached_property
    def _build(self) -> Build:
        cache, inputs = nodes.cache_of(self.env, self.cache), self.declared_inputs()
        return Build(
            replace(self.plan, cache=cache, declared_inputs=inputs, announce=self._announce)
        )

    def generated_inputs(self) -> list[Any]:
        for name in ("_generated", "plan", "_build"):
            self.__dict__.pop(name, None)
        project = self.request.config.parent if self.request.config else Path(self.named[0].abspath)
        early = self._generated.folders_and_manifests(project)
        with contextlib.suppress(DevlibsError, OSError):  # The action reports it, if it lasts.
            build = Build(self.plan) if self._generated or GetOption("clean") else None
            if build and GetOption("clean"):
                self.env.Clean(
                    self.node, [self.env.fs.Entry(str(p)) for p in self._removable(build)]
                )
            manifests = [node for node in early if node.name == "library.yaml"]
            return list(dict.fromkeys([*manifests, *(self._read_by(build) if build else ())]))
        return early

    def _read_by(self, build: Build) -> list[Any]:
        generated, project = self._generated, build.plan.project
        steps = (step for added in project.pipeline.extensions.values() for step in added)
        found = generated.at(step.path for step in steps if isinstance(step, FileFunction))
        for stage in build.libraries:
            library = stage.library
            by_flags: dict[tuple[str, ...], list[Path]] = {}
            for source in (source for shard in stage.shards for source in shard.sources):
                found += generated.at([library.folder / source.path])
                if source.language:
                    by_flags.setdefault(source.flags, []).append(library.folder / source.path)
            for flags, paths in by_flags.items():
                found += generated.included(paths, flags, library.folder)
            found += generated.at(library.folder / name for name in library.licenses)
        return found

    def _removable(self, build: Build) -> list[Path]:
        paths = build.output.removable()
        if self._database and compile_commands.is_ours(build, self._database):
            paths.append(self._database)
        return paths + ([] if self.plan.is_subset else build_folder.removable(self.plan.build_dir))

    def pending(self) -> list[str]:
        lines = [self._line_for(stage) for stage in self._build.pending() if _is_shown(stage)]
        if self._database and not compile_commands.is_current(self._build, self._database):
            lines.append(self.line("$DEVLIBSOUTPUTCOMSTR", self._database.name))
        if not lines:
            self._refuse_unordered()
        return lines

    def _refuse_unordered(self) -> None:
        for shard in self._build.shards if self._generated else ():
            self._generated.refuse_unordered(shard.evidence().dependencies, shard.folder)

    def make(self) -> None:
        build = self._build
        nodes.start_workers(build.plan.scratch)
        for library in build.plan.project.libraries:  # All of its files may be in a repository.
            library.folder.mkdir(parents=True, exist_ok=True)
        if self._database:
            compile_commands.write(build, self._database)
        atexit.register(self._progress.close)
        build.run()
        self._refuse_unordered()
        self._progress.close()
        self.say(build.summary or "")

    def _announce(self, stage: Stage[Any], is_retrieved: bool) -> None:
        if _is_shown(stage):
            self.say(
                f"Retrieved `{stage.name}' from cache" if is_retrieved else self._line_for(stage)
            )

    def _line_for(self, stage: Stage[Any]) -> str:
        if isinstance(stage, Shard):
            subject = f"{counted(len(stage.paths), 'source')} of {stage.library.name}"
            return self.line("$DEVLIBSCOMPILECOMSTR", subject)
        if isinstance(stage, LibraryStage):
            return self.line("$DEVLIBSLIBRARYCOMSTR", stage.library.name)
        return self.line("$DEVLIBSOUTPUTCOMSTR", counted(len(self.plan.variants), "variant"))

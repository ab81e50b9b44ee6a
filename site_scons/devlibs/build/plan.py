"""What one run is to build: the project, its matrix as narrowed, the toolchain and the folders."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from devlibs import selection
from devlibs.build import build_folder
from devlibs.build.cache import Cache
from devlibs.build.dependencies import Watcher
from devlibs.config import document, rocm
from devlibs.config import project as projects
from devlibs.config.document import YamlValue
from devlibs.config.library import Declaration, Library
from devlibs.config.overlay import Overlay
from devlibs.config.project import Project
from devlibs.errors import ConfigError, TargetError, ToolError, some
from devlibs.files import digest, read_input
from devlibs.llvm.toolchain import Toolchain
from devlibs.progress import Progress
from devlibs.targets import Variant, parse_target_id
from devlibs.targets.llvm_versions import LLVMLITE_MAJOR
from devlibs.targets.presets import preset
from devlibs.targets.processors import known_to

# The parts of devlibs that have no say in what a build writes.
_NOT_BUILDING = ("__pycache__", "bundled", "cli", "packaging", "reporting", "simulate", "skeleton")


@dataclass(frozen=True)
class Request:
    """A build as the user asked for it. Its paths are absolute."""

    out: Path
    config: Path | None = None  # None: the bundled project, or for ROCm the default matrix
    targets: Sequence[str] = ()
    preset: str | None = None
    from_rocm: Path | None = None
    toolchain: Toolchain = field(default_factory=Toolchain)
    build_dir: Path | None = None
    cache: Cache | None = None
    dist: tuple[Path, ...] = ()  # where other sets are; if empty, they are searched for
    # What an SConscript adds: keys in place of the config file's, libraries, and generated files.
    keys: YamlValue | None = None
    declared: Sequence[Declaration] = ()
    overlay: Overlay = field(default_factory=Overlay)


@dataclass(frozen=True)
class Plan:
    project: Project
    variants: list[Variant]
    is_subset: bool
    toolchain: Toolchain
    out: Path
    build_dir: Path
    progress: Progress
    cache: Cache | None = None
    dist: tuple[Path, ...] = ()
    declared_inputs: str = ""  # a digest of whatever else the user says that the code depends on
    # Told of each stage that has work to do, and whether a cache had its result.
    announce: Callable[[Any, bool], None] = lambda stage, is_retrieved: None

    @cached_property
    def identity(self) -> str:
        """Changes whenever devlibs or its LLVM does."""
        return digest(self.toolchain.identity + _our_code())

    @cached_property
    def variant_names(self) -> list[str]:
        return list(map(str, self.variants))

    @property
    def overlay(self) -> Overlay:
        return self.project.overlay

    @cached_property
    def watcher(self) -> Watcher:
        return Watcher(self.overlay)

    @cached_property
    def scratch(self) -> Path:
        """A folder for temporary files. The first use waits for any other build here to end."""
        return build_folder.claim(self.out, self.build_dir, self.progress)

    def outside_scratch(self, paths: Iterable[str]) -> list[str]:
        """Of the files that a compiler read, those that the build did not write for it."""
        return [path for path in paths if not path.startswith(str(self.scratch))]


@cache
def _our_code() -> str:
    paths = []
    for folder, inner, names in os.walk(Path(__file__).parents[1]):
        inner[:] = set(inner).difference(_NOT_BUILDING)
        paths += [f"{folder}/{name}" for name in names]
    return digest(b"".join(map(read_input, sorted(paths))))


def _is_bundled(request: Request) -> bool:
    return not request.config or request.config.resolve() == projects.bundled_config()


def _project(request: Request) -> Project:
    config, overlay = request.config or projects.bundled_config(), request.overlay
    keys = request.keys or projects.read(config, overlay)
    libraries: list[Declaration | Library] = [*request.declared]
    if request.from_rocm:
        libraries += rocm.libraries(request.from_rocm)
    elif request.config or not libraries:
        libraries += projects.declared_in(config.parent, overlay)
    name = rocm.NAME if request.from_rocm else None
    if request.config or not (request.from_rocm or request.declared):
        project = projects.of(keys, config.parent, libraries, overlay, name)
        # The bundled project may lend ROCm its matrix, but never its name.
        return replace(project, name=name) if name and _is_bundled(request) else project
    folder = request.declared[0].folder if request.declared else config.parent
    matrix = document.of(
        {"targets": {v.cpu: "all" for v in preset("default", request.toolchain.major)}},
        "the default matrix",
    )
    return projects.of(matrix, folder, libraries, overlay, name)


def plan(request: Request, progress: Progress) -> Plan:
    toolchain, project = request.toolchain, _project(request)
    major = toolchain.major  # This refuses a prefix that holds no LLVM of ours.
    variants = preset(request.preset, major) if request.preset else project.variants
    is_default = bool(request.preset) or _is_bundled(request)
    if request.targets:
        named = {v for text in request.targets for v in _named(text, project, variants, is_default)}
        variants = sorted(named, key=lambda variant: variant.order)
        selection.refuse_ties(variants)
    known = toolchain.processors()
    if lacking := list(dict.fromkeys(v.cpu for v in variants if v.cpu not in known)):
        unknown = f"LLVM {major} does not know"
        if request.targets or not is_default:
            needed = max(project.processors[cpu].first_llvm for cpu in lacking)
            newer = f"LLVM {needed} or newer" if needed > major else "an LLVM that has it"
            raise ToolError(
                f"{unknown} {some(lacking, 20)}; leave out what it lacks, "
                f"or pass --llvm with {newer}"
            )
        if usual := [cpu for cpu in lacking if cpu in known_to(LLVMLITE_MAJOR)]:
            rest = "building the rest of the default matrix"
            progress.say(f"devlibs: note: {unknown} {some(usual, 20)}; {rest}")
        variants = [variant for variant in variants if variant.cpu in known]
    out = Path(os.path.realpath(request.out))
    build_dir = request.build_dir or out.parent / f"{out.name}.build"
    for folder in (out, build_dir):
        if folder.exists() and not folder.is_dir():
            raise ConfigError(f"{folder} is a file, where the build needs a folder")
    is_subset = bool(request.targets)
    return Plan(
        project,
        variants,
        is_subset,
        toolchain,
        out,
        build_dir,
        progress,
        request.cache,
        request.dist,
    )


def _named(text: str, project: Project, matrix: list[Variant], is_default: bool) -> list[Variant]:
    """The variants that `--target` means. Only a project's own matrix limits the choice."""
    processor, pins = parse_target_id(text, project.processors)
    if found := [v for v in matrix if v.processor == processor and set(pins) <= set(v.pins)]:
        return found
    outside = [Variant(processor, wave, pins) for wave in processor.waves]
    if not is_default:
        raise TargetError(f"{text} is not in the matrix; add {selection.line_for(outside[0])}")
    return outside

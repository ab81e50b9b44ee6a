"""What one run is to build: the project, its matrix as narrowed, the toolchain and the folders."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from devlibs import selection
from devlibs.config import project as projects
from devlibs.config import rocm
from devlibs.config.overlay import Overlay
from devlibs.config.project import Project
from devlibs.errors import ConfigError, TargetError, ToolError, some
from devlibs.files import digest
from devlibs.llvm.toolchain import Toolchain
from devlibs.progress import Progress
from devlibs.targets import Variant, parse_target_id
from devlibs.targets.presets import preset

# The parts of devlibs whose code decides what a build writes.
_OUR_CODE = (
    "build/*.py",
    "consumers/*.*",
    "link/*.py",
    "llvm/**/*.py",
    "targets/*.py",
    "selection.py",
    "store/*.py",
    "version.py",
)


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


@dataclass(frozen=True)
class Plan:
    project: Project
    variants: list[Variant]
    is_subset: bool
    toolchain: Toolchain
    out: Path
    build_dir: Path
    progress: Progress

    @cached_property
    def identity(self) -> str:
        """Changes whenever devlibs or its LLVM does."""
        package = Path(__file__).parents[1]
        code = [path for pattern in _OUR_CODE for path in package.glob(pattern)]
        return digest(
            self.toolchain.identity.encode() + b"".join(map(Path.read_bytes, sorted(code)))
        )

    @property
    def scratch(self) -> Path:
        return self.build_dir / "devlibs-scratch"


def plan(request: Request, progress: Progress) -> Plan:
    toolchain = request.toolchain.checked()
    config = request.config or projects.bundled_config()
    if request.from_rocm:
        keys, libraries = projects.read(config, Overlay()), rocm.libraries(request.from_rocm)
        project = projects.of(keys, config.parent, libraries, Overlay(), rocm.NAME)
        if not request.config:
            project = replace(project, name=rocm.NAME, version=None, variants=preset("default"))
    else:
        project = projects.load(config)
    variants = preset(request.preset) if request.preset else project.variants
    is_default = bool(request.preset) or config.samefile(projects.bundled_config())
    if request.targets:
        named = {v for text in request.targets for v in _named(text, project, variants, is_default)}
        variants = sorted(named, key=lambda variant: variant.order)
        selection.refuse_ties(variants)
    known = toolchain.processors()
    if lacking := list(dict.fromkeys(v.cpu for v in variants if v.cpu not in known)):
        cause = f"LLVM {toolchain.major} does not know {some(lacking, 20)}"
        if request.targets or not is_default:
            raise ToolError(f"{cause}; leave out what it lacks, or pass --llvm with a newer LLVM")
        progress.say(f"devlibs: note: {cause}; building the rest of the default matrix")
        variants = [variant for variant in variants if variant.cpu in known]
    out = Path(os.path.realpath(request.out))
    build_dir = request.build_dir or out.parent / f"{out.name}.build"
    for folder in (out, build_dir):
        if folder.exists() and not folder.is_dir():
            raise ConfigError(f"{folder} is a file, where the build needs a folder")
    is_subset = bool(request.targets or request.preset)
    return Plan(project, variants, is_subset, toolchain, out, build_dir, progress)


def _named(text: str, project: Project, matrix: list[Variant], is_default: bool) -> list[Variant]:
    """The variants that `--target` means. Only a project's own matrix limits the choice."""
    processor, pins = parse_target_id(text, project.processors)
    if found := [v for v in matrix if v.processor == processor and set(pins) <= set(v.pins)]:
        return found
    outside = [Variant(processor, wave, pins) for wave in processor.waves]
    if not is_default:
        raise TargetError(f"{text} is not in the matrix; add {selection.line_for(outside[0])}")
    return outside

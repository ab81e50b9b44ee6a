"""env.DeviceLibraries."""

import atexit
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from SCons.Script import GetOption, SetOption

from devlibs.build import run
from devlibs.build.library import LibraryStage
from devlibs.build.output import Output
from devlibs.build.plan import Plan, Request, plan
from devlibs.build.shard import Shard
from devlibs.errors import counted
from devlibs.files import write_atomically
from devlibs.llvm import workers
from devlibs.llvm.toolchain import Toolchain
from devlibs.progress import Progress
from devlibs.tool import nodes
from devlibs.tool.nodes import PathLike


def device_libraries(
    env: Any,
    out: PathLike,
    config: PathLike | None = None,
    *,
    targets: str | Sequence[str] = (),
    preset: str | None = None,
    from_rocm: PathLike | None = None,
    llvm: PathLike | None = None,
    clang: str | None = None,
    build_dir: PathLike | None = None,
    cache: PathLike | None = None,
    compile_commands: bool = False,
) -> list[Any]:
    """Build a project's variants into `out`. Returns the node of its devlibs.json."""

    def optional(path: PathLike | None) -> Path | None:
        return nodes.absolute(env, path) if path else None

    named = re.findall(r"[^,\s]+", targets) if isinstance(targets, str) else targets
    toolchain = Toolchain(optional(llvm), clang)
    folders = optional(from_rocm), toolchain, optional(build_dir)
    request = Request(nodes.absolute(env, out), optional(config), named, preset, *folders)
    with nodes.refusing():
        planned = plan(request, Progress())
        database = nodes.absolute(env, "compile_commands.json") if compile_commands else None
        return declare(env, planned, optional(cache), database)


def declare(env: Any, planned: Plan, cache: Path | None, database: Path | None) -> list[Any]:
    if GetOption("num_jobs") == 1:
        SetOption("num_jobs", workers.all_cores())  # -j on the command line still wins.
    if cache:
        env.CacheDir(str(cache).replace("$", "$$"))
    if not (GetOption("no_exec") or GetOption("question") or GetOption("help")):
        run.claim_folders(planned)
    workers.configure(GetOption("num_jobs"), planned.scratch)
    atexit.register(planned.progress.close)
    output = run.stages(planned)
    libraries: dict[LibraryStage, Any] = {}
    for stage in reversed(output.libraries):
        # SCons starts sources in order, and the longest job had better not come last.
        shards = sorted(stage.shards, key=Shard.largest_file_size, reverse=True)
        sources = [_shard(env, shard) for shard in shards]
        libraries[stage] = nodes.command(
            env,
            nodes.file(env, stage.path),
            [*sources, *(libraries[needed] for needed in stage.needs)],
            stage.make,
            signature=stage.signature(),
            announcement="$DEVLIBSLIBRARYCOMSTR",
            subject=stage.library.name,
        )
    index = _index(env, output, list(libraries.values()))
    if database:
        text = run.compile_commands(output)
        written = nodes.command(
            env,
            nodes.file(env, database),
            [],
            lambda: write_atomically(database, text),
            signature=text,
            announcement="$DEVLIBSOUTPUTCOMSTR",
            subject=database.name,
        )
        env.Depends(index, written)
    return [index]


def _shard(env: Any, shard: Shard) -> Any:
    return nodes.command(
        env,
        nodes.file(env, shard.path),
        [nodes.file(env, path) for path in shard.files],
        shard.make,
        signature=shard.signature(),
        announcement="$DEVLIBSCOMPILECOMSTR",
        subject=f"{counted(len(shard.files), 'source')} of {shard.library.name}",
        headers=shard.headers,
    )


def _index(env: Any, output: Output, libraries: list[Any]) -> Any:
    planned = output.plan
    index = nodes.command(
        env,
        nodes.file(env, output.path),
        [*libraries, *(nodes.file(env, path) for path in output.shared.values())],
        lambda: planned.progress.conclude(output.make()),
        signature=output.signature(),
        announcement="$DEVLIBSOUTPUTCOMSTR",
        subject=counted(len(planned.variants), "variant"),
    )
    index.attributes.devlibs = planned
    # Stamping the variants again is quicker than copying them from a cache.
    env.NoCache(index)
    if GetOption("clean"):
        env.Clean(index, [env.fs.Entry(str(path)) for path in output.removable()])
        if planned.is_subset:
            env.NoClean(index)
    elif not output.is_intact():
        env.AlwaysBuild(index)
    return index

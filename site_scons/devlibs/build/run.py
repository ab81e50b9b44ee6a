"""The stages of one build, and its hold on the folders that it writes to."""

import atexit
import json
import shutil
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from devlibs.build.front_end import FrontEnds
from devlibs.build.headers import Scanner
from devlibs.build.library import LibraryStage
from devlibs.build.output import Output
from devlibs.build.plan import Plan
from devlibs.build.shard import Workshop, shards_of
from devlibs.build.sources import needed_by, sources_of
from devlibs.llvm import clang
from devlibs.store import folders

_holds: dict[Path, ExitStack] = {}


def stages(plan: Plan) -> Output:
    """Return the last stage, from which the others are reached."""
    front_ends = FrontEnds(plan)
    built: dict[str, LibraryStage] = {}
    for library in reversed(plan.project.libraries):
        workshop = Workshop(library, Scanner(library.folder), front_ends)
        shards = shards_of(sources_of(library, plan), workshop, plan)
        needs = [built[other.name] for other in needed_by(library, plan.project)]
        built[library.name] = LibraryStage(plan, library, shards, needs)
    return Output(plan, list(reversed(built.values())))


def claim_folders(plan: Plan) -> None:
    """Wait for any other build there, and keep the rest out until this process ends."""
    if plan.build_dir in _holds:
        return
    for folder in sorted({plan.out, plan.build_dir} - _holds.keys()):
        folder.mkdir(parents=True, exist_ok=True)
        waiting = partial(plan.progress.say, f"devlibs: waiting for another build in {folder}")
        _holds[folder] = ExitStack()
        _holds[folder].enter_context(folders.held(folder, waiting))
    shutil.rmtree(plan.scratch, ignore_errors=True)
    plan.scratch.mkdir()
    atexit.register(shutil.rmtree, plan.scratch, ignore_errors=True)


def compile_commands(output: Output) -> bytes:
    """A compilation database with one entry for each source, as its newest variant sees it."""
    front_ends = FrontEnds(output.plan)
    entries: dict[str, object] = {}
    for stage in output.libraries:
        folder = stage.library.folder
        sources = (source for shard in stage.shards for source in shard.sources if source.language)
        for source in sorted(
            sources, key=lambda s: (s.triple != output.plan.variants[0].triple, s.label)
        ):
            variant = max(source.variants, key=lambda variant: variant.order)
            target = clang.through_driver(clang.target_arguments(variant))
            arguments = [*front_ends.driver(source, folder), *target, source.argument]
            entry = {"directory": str(folder), "file": source.path, "arguments": arguments}
            entries.setdefault(str(folder / source.path), entry)
    return json.dumps([entries[path] for path in sorted(entries)], indent=1).encode() + b"\n"

"""The stages of one build, in the order in which they run."""

import operator
import time
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from devlibs.build import public_files
from devlibs.build.compilers import Compilers
from devlibs.build.dependencies import Dependencies, Inputs, all_steady
from devlibs.build.library import LibraryStage
from devlibs.build.link_stage import LinkStage
from devlibs.build.output import Output
from devlibs.build.plan import Plan
from devlibs.build.shard import shards_of
from devlibs.build.sources import needed_by, sources_of
from devlibs.build.stage import Evidence, Stage, fingerprint
from devlibs.build.variant_files import Digests
from devlibs.build.workfile import WorkFile
from devlibs.llvm import workers


class OutputRecord(NamedTuple):
    copied: list[Dependencies]
    digests: Digests


class Build(Stage[OutputRecord]):
    """The last stage. It writes the output folder, and keeps only a record of that."""

    def __init__(self, plan: Plan) -> None:
        self.compilers = Compilers(plan)
        built: dict[str, LibraryStage] = {}
        for library in reversed(plan.project.libraries):
            shards = shards_of(sources_of(library, plan), library, self.compilers, plan)
            needs = [built[other.name] for other in needed_by(library, plan.project)]
            built[library.name] = LibraryStage(plan, library, shards, needs)
        self.libraries = list(built.values())  # each after those that it needs
        self.shards = [shard for stage in self.libraries for shard in stage.shards]
        self.links = [LinkStage(stage) for stage in self.libraries]
        self.output = Output(plan, self.links[::-1])
        self.summary: str | None = None  # None until something has been written
        super().__init__(plan, "output", OutputRecord, self.libraries, is_shared=False)

    def pending(self) -> list[Stage[Any]]:
        """The stages that may have work to do."""
        with self.output.reading_ahead():
            stages: list[Stage[Any]] = [*self.shards, *self.libraries, *self.links, self]
            return [stage for stage in stages if not stage.is_current()]

    def run(self) -> None:
        stages, pending = self._in_order(), self.pending()
        jobs: list[Callable[[], object]] = [stage.evidence for stage in stages if stage in pending]
        if jobs:  # After an edit, the first job leaves a core idle while clang runs.
            edited = (each for each in self.libraries if any(s in pending for s in each.shards))
            jobs[1:1] = [
                *(shard.read_ahead for library in edited for shard in library.shards),
                *(library.read_ahead for library in self.libraries),
            ]
        workers.each(operator.call, jobs)
        self.evidence()
        for stage in stages if self.plan.cache and self.plan.cache.takes_old_results else ():
            stage.share()

    def _in_order(self) -> list[Stage[Any]]:
        """The longest job had better not come last. Much of a library's own stage takes one core,
        so it runs beside the next library's shards, by when its own are done.
        """
        sizes = {shard: shard.largest_file_size() for shard in self.shards}
        stages = list[Stage[Any]](sorted(sizes, key=lambda shard: sizes[shard])[-1:])
        earlier: list[LibraryStage] = []
        for library in self.libraries:
            shards = sorted(library.shards, key=sizes.__getitem__, reverse=True)
            stages += [*shards[:1], *earlier, *shards[1:]]
            earlier = [library]
        return list(dict.fromkeys([*stages, *earlier, *self.links]))

    def signature(self) -> object:
        libraries = [stage.evidence().key for stage in self.libraries]
        return self.output.signature(), libraries, str(self.plan.out), self._copied

    @cached_property
    def _copied(self) -> list[str]:
        project, public = self.plan.project, self.output.public
        overriding = (public_files.own_headers(project, v, public) for v in self.plan.variants)
        return sorted({str(path) for each in (public, *overriding) for path in each.values()})

    def _holding(self, file: WorkFile, key: str) -> Evidence | None:
        found = super()._holding(file, key)
        if not found or found.fingerprint != fingerprint(self._index()):
            return None
        return found if self.output.is_intact() else None

    def _index(self) -> bytes:
        """It changes with any file of the output, also where another build folder wrote that."""
        return self.output.path.read_bytes() if self.output.path.is_file() else b""

    def _essence(self, result: OutputRecord) -> object:
        return self._index()

    def _dependencies(self, result: OutputRecord) -> list[Dependencies]:
        return result.copied

    def _compute(self, previous: OutputRecord | None) -> OutputRecord:
        self._file.path.unlink(missing_ok=True)  # However this ends, the old record is untrue.
        for path in self._copied:
            self.plan.watcher.digest(Path("/"), path)
        since = time.time_ns()
        self.summary, digests = self.output.make(previous.digests if previous else {})
        recorded = self.plan.watcher.record(Path("/"), [Inputs(self._copied, None, since)])
        return OutputRecord(all_steady(recorded), digests)

"""OpenCL's default header, precompiled and kept. Parsing it is most of a small file's compile."""

import time
from pathlib import Path
from typing import NamedTuple

from devlibs.build import precompiled
from devlibs.build.dependencies import Changed, Dependencies, Inputs
from devlibs.build.plan import Plan
from devlibs.build.precompiled import PrecompiledCommand
from devlibs.build.stage import Stage
from devlibs.files import digest
from devlibs.llvm import commands, programs, workers
from devlibs.llvm.clang import FrontEnd


class StoredHeader(NamedTuple):
    data: bytes = b""  # empty if it could not be made
    arguments: tuple[str, ...] = ()  # of a command that uses it
    read: tuple[str, ...] = ()
    searched: tuple[str, ...] = ()
    dependencies: Dependencies | None = None


class DefaultHeaderStage(Stage[StoredHeader]):
    """It is megabytes long, so a library keeps just one for each triple."""

    def __init__(self, plan: Plan, front_end: FrontEnd, triple: str, output: Path) -> None:
        name = f".compiler/header-{digest(f'{front_end.folder} {triple}')[:16]}"
        # It holds this machine's paths, so no cache gets it.
        super().__init__(plan, name, StoredHeader, folder=front_end.folder, is_shared=False)
        self._front_end, self._output = front_end, output

    def signature(self) -> object:
        compiler = programs.identity(self._front_end.arguments[0])
        return compiler, self._front_end, self._output, commands.source_date_epoch()

    def command(self) -> PrecompiledCommand:
        since, header = time.time_ns(), self.result()
        # The files are looked at again, so that the compile can take `since` for their age.
        if not header.dependencies or self._record(header, since) != header.dependencies:
            return PrecompiledCommand(self._front_end)
        if not self._output.exists():
            precompiled.empty_source(self._output)
            self._output.write_bytes(header.data)
        using = self._front_end._replace(arguments=header.arguments)
        return PrecompiledCommand(using, header.read, since)

    def _compute(self, previous: StoredHeader | None) -> StoredHeader:
        since = time.time_ns()
        if not (made := workers.run(precompiled.default_header, self._front_end, self._output)):
            return StoredHeader()
        using, report = made
        own = self.plan.outside_scratch(report.read)
        header = StoredHeader(
            self._output.read_bytes(), using.arguments, (*own,), (*report.searched,)
        )
        return header._replace(dependencies=self._record(header, since))

    def _record(self, header: StoredHeader, since: int) -> Dependencies | None:
        # The first place is the source's, and that is empty.
        read, definitions = [*header.read[:1], *header.read], self._front_end.values_of("-D")
        inputs = Inputs(read, header.searched, since, definitions)
        (found,) = self.plan.watcher.record(self.folder, [inputs])
        return None if isinstance(found, Changed) else found

    def _failed(self, result: StoredHeader) -> bool:
        return not result.dependencies

    def _dependencies(self, result: StoredHeader) -> list[Dependencies]:
        return [result.dependencies] if result.dependencies else []

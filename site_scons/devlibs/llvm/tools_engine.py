"""The engine that runs an LLVM installation's opt, llvm-link and llc."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from devlibs.llvm import commands, installation
from devlibs.llvm.engine import (
    LinkInput,
    Machine,
    Tuning,
    atomics_option,
    default_pipeline,
    runnable,
)
from devlibs.llvm.ir.module import Module


class ToolsEngine:
    def __init__(self, prefix: Path | None, data: bytes | str) -> None:
        self._prefix = prefix
        self.replace(data)

    def replace(self, data: bytes | str) -> None:
        self._data = data.encode() if isinstance(data, str) else data
        self._written_by_tool = False

    def _output(self, tool: str, *arguments: str) -> bytes:
        return commands.output_of(
            [installation.tool(self._prefix, tool), *arguments, "-o", "-"], self._data
        )

    def _transform(self, tool: str, *arguments: str) -> None:
        self._data = self._output(tool, "--preserve-bc-uselistorder=false", *arguments)
        self._written_by_tool = True

    def text(self) -> str:
        return self._output("opt", "-S").decode()

    def bitcode(self) -> bytes:
        self.verify()
        return self._data

    def verify(self) -> None:
        if not self._written_by_tool:  # Each tool verifies what it writes.
            self._transform("opt")

    def data_layout(self, triple: str) -> str:
        return _data_layout(self._prefix, triple)

    def undefined(self) -> list[str]:
        return [s.name for s in Module.parse(self.text()).symbols.values() if not s.is_defined]

    def link(self, parts: Sequence[LinkInput]) -> None:
        self._link([part.bitcode for part in parts], "")

    def merge(self, parts: Sequence[LinkInput]) -> None:
        # Only --override keeps the linkonce definitions that nothing uses.
        self._link([part.bitcode for part in parts], "--override=")

    def _link(self, modules: Sequence[bytes], option: str) -> None:
        with _as_files(modules) as folder:
            names = [f"{option}{number}" for number in range(len(modules))]
            command = [
                installation.tool(self._prefix, "llvm-link"),
                "--preserve-bc-uselistorder=false",
            ]
            self._data = commands.output_of([*command, "-", *names, "-o", "-"], self._data, folder)
        self._written_by_tool = True

    def run(self, passes: str, machine: Machine) -> None:
        self._transform("opt", f"-passes={runnable(passes)}", *_machine_options(machine))

    def optimise(self, tuning: Tuning, machine: Machine) -> None:
        switches = {
            "interleave-loops": tuning.is_on(tuning.interleave),
            "disable-loop-unrolling": not tuning.is_on(tuning.unroll),
        }
        options = [f"-{name}={str(on).lower()}" for name, on in switches.items()]
        if tuning.inline_threshold is not None:
            options.append(f"-inline-threshold={tuning.inline_threshold}")
        passes, vectorisers = default_pipeline(tuning)
        self._transform(
            "opt", f"-passes={passes}", *vectorisers, *options, *_machine_options(machine)
        )

    def emit(
        self, machine: Machine, level: int, assembly: bool, atomics: str = "iterative"
    ) -> bytes:
        return self._output(
            "llc",
            f"-O{level}",
            f"-filetype={'asm' if assembly else 'obj'}",
            "-relocation-model=pic",
            atomics_option(atomics),
            *_machine_options(machine),
        )


def _machine_options(machine: Machine) -> list[str]:
    given = {"mtriple": machine.triple, "mcpu": machine.cpu, "mattr": machine.features}
    return [f"-{name}={value}" for name, value in given.items() if value]


@contextmanager
def _as_files(modules: Sequence[bytes]) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="devlibs-") as folder:
        for number, module in enumerate(modules):
            Path(folder, str(number)).write_bytes(module)
        yield Path(folder)


@cache
def _data_layout(prefix: Path | None, triple: str) -> str:
    return Module.parse(ToolsEngine(prefix, f'target triple = "{triple}"').text()).data_layout

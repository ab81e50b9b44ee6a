"""The features that an LLVM's back end accepts, from its own help text."""

import os
import re
from functools import cache
from pathlib import Path
from tempfile import TemporaryFile

from devlibs.llvm import commands, installation
from devlibs.llvm.engine import Machine
from devlibs.llvm.toolchain import Toolchain
from devlibs.llvm.worker import Worker
from devlibs.targets import Architecture


@cache
def feature_names(architecture: Architecture, toolchain: Toolchain) -> frozenset[str]:
    """This starts a process, so ask only about a name that the tables do not have."""
    if toolchain.prefix:
        said = _help_of_installation(toolchain.prefix, architecture.triple)
    else:
        worker = Worker()  # A new one, because LLVM prints its help once in a process.
        try:
            succeeded, said = worker.call((_help_of_engine, (toolchain, architecture.triple), {}))
        finally:
            worker.close()
        if not succeeded:
            raise said
    listing = said.decode(errors="replace").partition("Available features")[2]
    return frozenset(re.findall(r"(?m)^  (\S+) +- ", listing))


def _help_of_installation(prefix: Path, triple: str) -> bytes:
    program = installation.tool(prefix, "llc", "clang")
    if Path(program).name.startswith("llc"):
        return commands.attempt([program, f"-mtriple={triple}", "-mattr=help"]).stderr
    arguments = ["-cc1", "-triple", triple, "-target-feature", "+help", "-S", "-o", "-"]
    return commands.attempt([program, *arguments]).stderr


def _help_of_engine(toolchain: Toolchain, triple: str) -> bytes:
    with TemporaryFile() as captured:
        os.dup2(captured.fileno(), 2)
        toolchain.load("").run("globaldce", Machine(triple, features="+help"))
        captured.seek(0)
        return captured.read()

"""Finding LLVM's programs and libraries, in a named installation or on the system."""

import os
import re
import sys
from functools import cache
from pathlib import Path

from devlibs.errors import ToolError
from devlibs.llvm import commands, forks
from devlibs.targets import ARCHITECTURES
from devlibs.targets.llvm_versions import LLVMLITE_MAJOR


def which(program: str | Path) -> str | None:
    with forks.postponed:
        import shutil  # It loads three compression libraries, and most workers need no program.

    return shutil.which(os.fspath(program))


@cache
def major_of(*command: str) -> int:
    """The LLVM major version of a clang or an LLVM tool."""
    said = commands.attempt([*command, "--version"]).stdout.decode(errors="replace")
    version = re.search(r"(?:clang version|LLVM version|LLD) (\d+)\.", said)
    if not version:
        raise ToolError(f"{command[0]} is not clang or an LLVM tool: --version does not say so")
    return int(version[1])


@cache
def installed_tool(prefix: Path, *names: str) -> str | None:
    """The first of these tools that an installation has."""
    folder = prefix / "bin"
    for name in names:
        if which(folder / name):
            return str(folder / name)
        # Some packages hold only clang-23. Among several such, none is the installation's own.
        if len(versioned := list(folder.glob(f"{name}-[0-9][0-9]"))) == 1:
            return str(versioned[0])
    return None


@cache
def system_tool(name: str) -> str | None:
    """A tool on PATH that has llvmlite's version."""
    if versioned := which(f"{name}-{LLVMLITE_MAJOR}"):
        return versioned
    plain = which(name)
    return plain if plain and major_of(plain) == LLVMLITE_MAJOR else None


def tool(prefix: Path | None, *names: str) -> str:
    """The first of these tools that the installation has, or else the system."""
    if found := installed_tool(prefix, *names) if prefix else system_tool(names[0]):
        return found
    if prefix:
        raise ToolError(
            f"{prefix / 'bin'} has no {' or '.join(names)}; install it there, or pass --llvm the "
            "prefix of a complete LLVM installation, such as /usr/lib/llvm-19"
        )
    raise ToolError(
        f"this needs {names[0]} from LLVM {LLVMLITE_MAJOR}, which is not on PATH; install it "
        f"(Debian: llvm-{LLVMLITE_MAJOR}) or pass --llvm PREFIX"
    )


def system_prefix() -> Path | None:
    names = (f"clang-{LLVMLITE_MAJOR}", f"opt-{LLVMLITE_MAJOR}", "clang")
    found = next(filter(None, map(which, names)), None)
    return Path(os.path.realpath(found)).parents[1] if found else None


def shared_library(prefix: Path, major: int) -> Path | None:
    """The installation's libLLVM, unless it is linked statically or is for another machine."""
    multiarch = getattr(sys.implementation, "_multiarch", "")
    folders = ["lib", "lib64", f"lib/{multiarch}"]
    if prefix.name == f"llvm-{major}":  # Debian's has the library only with its -dev package.
        folders.append(f"../{multiarch}")
    # Only a major version's first branch, N.1, is released; N.0 is its development.
    names = [f"libLLVM.so.{major}.{minor}" for minor in ("1", "0", "0git")]
    paths = (os.path.join(prefix, folder, name) for folder in folders for name in names)
    ours = _elf_machine(sys.executable)
    return next((Path(p) for p in paths if os.path.isfile(p) and _elf_machine(p) == ours), None)


def _elf_machine(path: str) -> bytes:
    with open(path, "rb", buffering=0) as file:
        header = file.read(20)
    return header[:6] + header[18:]


def package_folder(name: str) -> Path:
    import importlib.util

    spec = importlib.util.find_spec(name)
    if not spec or not spec.origin:
        raise ToolError(
            f"found no clang and lld {LLVMLITE_MAJOR} on PATH, and the {name} package is not "
            "installed; install either (the `zig` extra brings ziglang), or name one with --clang"
        )
    return Path(spec.origin).parent


@cache
def processors(prefix: Path) -> frozenset[str]:
    """The processors that an installation's back ends know."""
    program = tool(prefix, "llc", "clang")
    if Path(program).name.startswith("llc"):
        command, option = [program, "-mcpu=help"], "-mtriple"
    else:
        command, option = [program, "-nogpulib", "-print-supported-cpus"], "--target"
    listings = (
        commands.attempt([*command, f"{option}={triple}"]).stderr.decode(errors="replace")
        for triple in ARCHITECTURES
    )
    prefixes = "|".join(each.processor_prefix for each in ARCHITECTURES.values())
    return frozenset(
        re.findall(rf"^\s+((?:{prefixes})[\w-]+)(?: +- Select|$)", "".join(listings), re.M)
    )

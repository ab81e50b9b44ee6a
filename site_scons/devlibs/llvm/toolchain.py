"""Which LLVM does the work, and where its compiler and tools are."""

import importlib.util
import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from devlibs.errors import InputError, LLVMError, ToolError
from devlibs.files import digest
from devlibs.llvm import bitstream, commands
from devlibs.llvm.ir.stack import with_private_allocas
from devlibs.targets import PROCESSORS

if TYPE_CHECKING:
    from devlibs.llvm.engine import Engine

LLVMLITE_MAJOR = 22  # pyproject.toml pins the llvmlite that has it.
SUPPORTED_MAJORS = range(19, 24)
# llvmlite is built with assertions, and this one fires on some valid gfx11 wave64 code that release
# builds of the same LLVM compile: llvm/llvm-project#172331.
_FALSE_ALARM = "initialize MachineInstrBundleIterator with a"

_T = TypeVar("_T")


class Compiler(NamedTuple):
    driver: tuple[str, ...]
    major: int
    identity: str  # Changes when the compiler does, and names no path.
    has_opencl_headers: bool


@dataclass(frozen=True)
class Toolchain:
    prefix: Path | None = None  # An LLVM installation to use in place of llvmlite.
    clang: str | None = None  # A compiler that the user named.
    # Work in the system's libLLVM of llvmlite's version, if there is one. llvmlite is built with
    # assertions, which make it take half as long again.
    borrows_library: bool = False
    emits_with_clang: bool = False  # For what llvmlite's back end cannot do.

    @property
    def major(self) -> int:
        return _installed_version(self.prefix)[0] if self.prefix else LLVMLITE_MAJOR

    @property
    def identity(self) -> str:
        if self.prefix:
            return _installed_version(self.prefix)[1]
        return digest((_package_folder("llvmlite") / "_version.py").read_bytes())

    def checked(self) -> "Toolchain":
        if self.major not in SUPPORTED_MAJORS:
            span = f"{SUPPORTED_MAJORS[0]} to {SUPPORTED_MAJORS[-1]}"
            raise ToolError(f"{self.prefix} holds LLVM {self.major}; devlibs works with {span}")
        return self

    def attempt(self, work: Callable[["Toolchain"], _T]) -> _T:
        """Do work that generates code, again through clang if llvmlite trips over a known bug."""
        try:
            return work(self)
        except LLVMError as error:
            if self.prefix or _FALSE_ALARM not in str(error):
                raise
        return work(replace(self, emits_with_clang=True))

    def load(self, data: bytes | str) -> "Engine":
        """Hand bitcode or IR text to this LLVM. Only worker processes may."""
        if prefix := self.prefix or (self.borrows_library and _system_prefix()):
            from devlibs.llvm import shared_library
            from devlibs.llvm.library_engine import LibraryEngine
            from devlibs.llvm.tools_engine import ToolsEngine

            if library := shared_library.load(prefix, self.major):
                return LibraryEngine(library, data)
            if self.prefix:
                return ToolsEngine(self, data)
        from devlibs.llvm.llvmlite_engine import LlvmliteEngine

        return LlvmliteEngine(self, data)

    def load_input(self, data: bytes | str) -> "Engine":
        """As `load`, for a module that we did not write."""
        if isinstance(data, bytes) and not bitstream.is_bitcode(data):
            if data.startswith(b"\x7fELF") or (
                b"\0" in data[:1024] and data[:1] not in b"\xff\xfe"
            ):
                raise InputError("is neither LLVM bitcode nor IR text")
            data = _text_of(data)
        elif isinstance(data, bytes) and (major := bitstream.producer_major(data)) > self.major:
            raise InputError(
                f"is bitcode from LLVM {major}, which LLVM {self.major} cannot read; compile it "
                f"with clang {self.major} or older, or pass --llvm with an LLVM {major} prefix"
            )
        loaded = self.load(data)
        if isinstance(data, str) and " alloca " in data:
            loaded.replace(with_private_allocas(loaded.text()))
        loaded.verify()
        return loaded

    def processors(self) -> frozenset[str]:
        """The processors that this LLVM can generate code for."""
        return _processors_of(self.prefix) if self.prefix else frozenset(PROCESSORS)

    def compiler(self) -> Compiler:
        return _compiler(self)

    def linker(self) -> tuple[str, ...]:
        return _linker(self)

    def tool(self, name: str) -> str:
        """Return the path of an LLVM tool of this toolchain's version."""
        if self.prefix:
            return _installed(self.prefix, name)
        if found := _system_tool(name):
            return found
        raise ToolError(
            f"this needs {name} from LLVM {LLVMLITE_MAJOR}, which is not on PATH; install it "
            f"(Debian: llvm-{LLVMLITE_MAJOR}) or pass --llvm PREFIX"
        )


def major_of(program: str) -> int:
    """The LLVM major version of a clang or an LLVM tool."""
    return _identify((program,))[0]


def _text_of(data: bytes) -> str:
    encoding = "utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
    return data.decode(encoding, errors="replace")


@cache
def _identify(command: tuple[str, ...]) -> tuple[int, str]:
    said = commands.attempt([*command, "--version"]).stdout.decode(errors="replace")
    version = re.search(r"^.*(?:clang version|LLVM version|LLD) (\d+)\..*", said, re.M)
    if not version:
        raise ToolError(f"{command[0]} is not clang or an LLVM tool: --version does not say so")
    return int(version[1]), f"{version[0]} {Path(command[0]).stat().st_size}"


@cache
def _installed(prefix: Path, *names: str) -> str:
    """The first of these tools that an installation has."""
    folder = prefix / "bin"
    for name in names:
        # Some packages hold only clang-23. Among several such, none is the installation's own.
        versioned = list(folder.glob(f"{name}-[0-9][0-9]"))
        for path in (folder / name, *(versioned if len(versioned) == 1 else ())):
            if shutil.which(path):
                return str(path)
    raise ToolError(
        f"{folder} has no {' or '.join(names)}; install it there, or pass --llvm the prefix of a "
        "complete LLVM installation, such as /usr/lib/llvm-19"
    )


def _installed_version(prefix: Path) -> tuple[int, str]:
    return _identify((_installed(prefix, "opt", "clang"),))


def _system_tool(name: str) -> str | None:
    candidates = filter(None, map(shutil.which, (f"{name}-{LLVMLITE_MAJOR}", name)))
    return next((path for path in candidates if _identify((path,))[0] == LLVMLITE_MAJOR), None)


@cache
def _system_prefix() -> Path | None:
    names = (f"clang-{LLVMLITE_MAJOR}", f"opt-{LLVMLITE_MAJOR}", "clang")
    found = next(filter(None, map(shutil.which, names)), None)
    return Path(found).resolve().parents[1] if found else None


def _package_folder(name: str) -> Path:
    spec = importlib.util.find_spec(name)
    if not spec or not spec.origin:
        raise ToolError(
            f"found no clang and lld {LLVMLITE_MAJOR} on PATH, and the {name} package is not "
            "installed; install either (the `zig` extra brings ziglang), or name one with --clang"
        )
    return Path(spec.origin).parent


@cache
def _compiler(toolchain: Toolchain) -> Compiler:
    driver: tuple[str, ...]
    options: tuple[str, ...] = ()
    if toolchain.clang:
        if not (named := shutil.which(toolchain.clang)):
            raise ToolError(f"the compiler {toolchain.clang} was not found")
        driver = (str(Path(named).absolute()),)
    elif toolchain.prefix:
        driver = (toolchain.tool("clang"),)
    elif system := _system_tool("clang"):
        driver = (system,)
    else:
        # `zig cc` would reject wave64 and write to the home folder, so call its clang directly.
        zig = _package_folder("ziglang")
        driver, options = (str(zig / "zig"), "clang"), ("-resource-dir", str(zig / "lib"))
    major, identity = _identify(driver)
    if major > toolchain.major:
        raise ToolError(
            f"{driver[0]} is clang {major}, whose output LLVM {toolchain.major} cannot read; use "
            f"clang {toolchain.major}, or pass --llvm with the prefix of that LLVM {major}"
        )
    return Compiler((*driver, *options, "--no-default-config"), major, identity, not options)


@cache
def _linker(toolchain: Toolchain) -> tuple[str, ...]:
    if toolchain.prefix:
        return (toolchain.tool("ld.lld"),)
    system = _system_tool("ld.lld")
    return (system,) if system else (str(_package_folder("ziglang") / "zig"), "ld.lld")


@cache
def _processors_of(prefix: Path) -> frozenset[str]:
    tool = _installed(prefix, "llc", "clang")
    if Path(tool).name.startswith("llc"):
        command, option = [tool, "-mcpu=help"], "-mtriple"
    else:
        command, option = [tool, "-nogpulib", "-print-supported-cpus"], "--target"
    listings = (
        commands.attempt([*command, f"{option}={triple}"]).stderr.decode(errors="replace")
        for triple in {processor.triple for processor in PROCESSORS.values()}
    )
    return frozenset(
        re.findall(r"^\s+((?:gfx|sm_)[\w-]+)(?: +- Select|$)", "".join(listings), re.M)
    )

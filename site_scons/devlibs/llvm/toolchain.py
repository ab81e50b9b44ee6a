"""Which LLVM does the work: the choice of an engine, a compiler and a linker."""

from collections.abc import Callable
from enum import Enum
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from devlibs.errors import InputError, LLVMError, ToolError
from devlibs.llvm import bitstream, installation
from devlibs.llvm.engine import Engine
from devlibs.llvm.failures import Crash
from devlibs.llvm.installation import major_of
from devlibs.targets.llvm_versions import LLVM_VERSIONS, LLVMLITE_MAJOR, NEWEST_LLVM, OLDEST_LLVM
from devlibs.targets.processors import known_to

__all__ = ["LLVMLITE_MAJOR", "Compiler", "EngineChoice", "EngineKind", "Toolchain", "major_of"]

_T = TypeVar("_T")


class Compiler(NamedTuple):
    driver: tuple[str, ...]
    major: int
    has_opencl_headers: bool

    @property
    def identity(self) -> str:
        """Changes when the compiler or its libraries do, and names no path."""
        from devlibs.llvm import programs

        return programs.identity(self.driver[0])


class EngineKind(Enum):
    LLVMLITE = "llvmlite"
    LLVMLITE_AND_CLANG = "llvmlite, with clang's back end"
    LIBRARY = "libLLVM"
    TOOLS = "opt, llvm-link and llc"


class EngineChoice(NamedTuple):
    kind: EngineKind
    major: int
    path: Path | None = None  # Of the library, or of the installation that has the tools.

    def __str__(self) -> str:
        place = f" in {self.path}" if self.path else ""
        return f"LLVM {self.major} through {self.kind.value}{place}"


_LLVMLITE = EngineChoice(EngineKind.LLVMLITE, LLVMLITE_MAJOR)


class Toolchain(NamedTuple):
    prefix: Path | None = None  # An LLVM installation to use in place of llvmlite.
    clang: str | None = None  # A compiler that the user named.
    chosen: EngineChoice | None = None  # Left out, it is the installation's, or else llvmlite.

    @classmethod
    def find(
        cls, prefix: Path | None = None, clang: str | None = None, system_llvm: bool = True
    ) -> "Toolchain":
        """What `build`, `link`, `verify` and `check` work with.

        The system's libLLVM of llvmlite's version is preferred, because llvmlite is built with
        assertions, which make it take half as long again.
        """
        return cls(prefix, clang, _system_library() if system_llvm and not prefix else None)

    @property
    def engine(self) -> EngineChoice:
        return self.chosen or (_engine_of(self.prefix) if self.prefix else _LLVMLITE)

    def __reduce__(self) -> tuple[Any, ...]:
        """Workers are told the choice, and never make their own."""
        return Toolchain, (self.prefix, self.clang, self.engine)

    @property
    def major(self) -> int:
        return self.engine.major

    @property
    def identity(self) -> str:
        """Changes when the engine's code does, and names no path."""
        from devlibs.llvm import programs

        kind, _, path = self.engine
        if kind is EngineKind.TOOLS:
            return " ".join(programs.identity(self.tool(name)) for name in ("opt", "llvm-link"))
        if not path:
            (path,) = installation.package_folder("llvmlite").glob("binding/libllvmlite.*")
        return programs.file_identity(path)

    def attempt(self, work: Callable[["Toolchain"], _T]) -> _T:
        """Do work that generates code, and again with clang's back end if llvmlite crashes.

        llvmlite's assertions stop some valid code that release builds of the same LLVM compile,
        such as that of llvm/llvm-project#172331. A true fault stops clang too.
        """
        try:
            return work(self)
        except Crash as crash:
            if self.engine.kind is not EngineKind.LLVMLITE:
                raise
            second = self._replace(chosen=_LLVMLITE._replace(kind=EngineKind.LLVMLITE_AND_CLANG))
            try:
                return work(second)
            except ToolError:
                raise crash from None
            except LLVMError as error:
                if error.function:
                    raise
                crash.add_note(str(error))  # ziglang's clang dies without saying why or where.
                raise crash from None

    def start(self) -> None:
        """Load this LLVM now, and not with the first module. Only worker processes may."""
        _loader(self.engine)

    def load(self, data: bytes | str) -> Engine:
        """Hand bitcode or IR text to this LLVM. Only worker processes may."""
        return _loader(self.engine)(data)

    def load_input(self, data: bytes | str) -> Engine:
        """As `load`, for a module that we did not write."""
        if isinstance(data, bytes) and not bitstream.is_bitcode(data):
            if data.startswith(b"\x7fELF") or (
                b"\0" in data[:1024] and data[:1] not in b"\xff\xfe"
            ):
                raise InputError("is neither LLVM bitcode nor IR text")
            data = _text_of(data)
        if isinstance(data, str):
            return self._load_text(data)
        self._refuse_newer("bitcode", bitstream.producer_major(data))
        loaded = self.load(data)
        loaded.verify()
        return loaded

    def _load_text(self, text: str) -> Engine:
        from devlibs.llvm import producers
        from devlibs.llvm.ir.stack import with_private_allocas

        try:
            loaded = self.load(text)
        except LLVMError:
            self._refuse_newer("IR text", producers.major_of_text(text))
            raise
        if " alloca " in text:
            loaded.replace(with_private_allocas(loaded.text()))
        loaded.verify()
        return loaded

    def _refuse_newer(self, what: str, major: int) -> None:
        if major > self.major:
            raise InputError(
                f"is {what} from LLVM {major}, which LLVM {self.major} cannot read; compile it "
                f"with clang {self.major} or older, or pass --llvm with an LLVM {major} prefix"
            )

    def processors(self) -> frozenset[str]:
        """The processors that this LLVM can generate code for."""
        return installation.processors(self.prefix) if self.prefix else known_to(self.major)

    def compiler(self) -> Compiler:
        return _compiler(self.prefix, self.clang, self.major)

    def linker(self) -> tuple[str, ...]:
        """Any lld will do for one object, so an installation need not have its own."""
        own = self.prefix and installation.installed_tool(self.prefix, "ld.lld")
        if found := own or installation.system_tool("ld.lld"):
            return (found,)
        return str(installation.package_folder("ziglang") / "zig"), "ld.lld"

    def tool(self, name: str) -> str:
        """Return the path of an LLVM tool of this toolchain's version."""
        return installation.tool(self.prefix, name)


@cache
def _engine_of(prefix: Path) -> EngineChoice:
    major = major_of(installation.tool(prefix, "opt", "clang"))
    if major not in LLVM_VERSIONS:
        span = f"{OLDEST_LLVM} to {NEWEST_LLVM}"
        raise ToolError(f"{prefix} holds LLVM {major}; devlibs works with {span}")
    library = installation.shared_library(prefix, major)
    return EngineChoice(
        EngineKind.LIBRARY if library else EngineKind.TOOLS, major, library or prefix
    )


@cache
def _system_library() -> EngineChoice | None:
    prefix = installation.system_prefix()
    library = prefix and installation.shared_library(prefix, LLVMLITE_MAJOR)
    return EngineChoice(EngineKind.LIBRARY, LLVMLITE_MAJOR, library) if library else None


@cache
def _loader(choice: EngineChoice) -> Callable[[bytes | str], Engine]:
    """Each engine is imported only if it is the one."""
    if choice.kind is EngineKind.LIBRARY:
        from devlibs.llvm import shared_library

        assert choice.path
        library = shared_library.load(choice.path)  # First, as other threads can work meanwhile.
        from devlibs.llvm.library_engine import LibraryEngine

        return partial(LibraryEngine, library)
    from devlibs.llvm.tools_engine import ToolsEngine

    tools = partial(ToolsEngine, choice.path)
    if choice.kind is EngineKind.TOOLS:
        return tools
    from devlibs.llvm import clang_back_end
    from devlibs.llvm.llvmlite_engine import ExternalTools, LlvmliteEngine

    clang = partial(clang_back_end.generate, lambda: Toolchain().compiler().driver)
    return partial(
        LlvmliteEngine, ExternalTools(tools, clang, choice.kind is not EngineKind.LLVMLITE)
    )


def _text_of(data: bytes) -> str:
    encoding = "utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
    return data.decode(encoding, errors="replace")


@cache
def _compiler(prefix: Path | None, named: str | None, newest: int) -> Compiler:
    driver: tuple[str, ...]
    options: tuple[str, ...] = ()
    if named:
        if not (found := installation.which(named)):
            raise ToolError(f"the compiler {named} was not found")
        driver = (str(Path(found).absolute()),)
    elif prefix or installation.system_tool("clang"):
        driver = (installation.tool(prefix, "clang"),)
    else:
        # `zig cc` would reject wave64 and write to the home folder, so call its clang directly.
        zig = installation.package_folder("ziglang")
        driver, options = (str(zig / "zig"), "clang"), ("-resource-dir", str(zig / "lib"))
    # What was found by its version need not be asked again, which takes as long as a compile.
    major = major_of(*driver) if named or prefix or options else LLVMLITE_MAJOR
    if major > newest:
        raise ToolError(
            f"{driver[0]} is clang {major}, whose output LLVM {newest} cannot read; use "
            f"clang {newest}, or pass --llvm with the prefix of that LLVM {major}"
        )
    return Compiler((*driver, *options, "--no-default-config"), major, not options)

"""The front end: source files to unoptimised bitcode, many files to one process."""

import os
import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from devlibs.errors import BuildError, ToolError
from devlibs.llvm import bitstream, commands, compile_report
from devlibs.llvm import system_headers as standard
from devlibs.llvm.compile_report import CompileReport
from devlibs.llvm.engine import Machine
from devlibs.llvm.toolchain import Compiler
from devlibs.targets import ARCHITECTURES, Variant

LANGUAGES = {".c": "c", ".cpp": "c++", ".cc": "c++", ".cxx": "c++", ".cl": "cl", ".hip": "hip"}
WAVE_SIZE_MACRO = "__DEVLIBS_WAVE_SIZE__"
# The code asks for the code object version, and so leaves it to the link.
OPEN_VERSION = ("-Xclang", "-mcode-object-version=none")
DEFAULT_HEADER = "-finclude-default-header"
# HIP's driver insists on a processor. FrontEnd takes it out again.
HIP_STAND_IN = "gfx900"
# The make rules of a batch grow with the square of its size.
_LARGEST_BATCH = 48
_HIP_KEYWORDS = ("device", "host", "global", "shared", "constant")
# What the driver adds for one particular file, processor or output.
_PER_FILE = (
    *("-o", "-main-file-name", "-target-cpu", "-dependency-file", "-MT", "-MP"),
    *("-emit-llvm-bc", "-emit-llvm-uselists", "-disable-free"),
)
# The options of `clang -cc1` that devlibs reads, and whose value is the next word.
_WITH_A_VALUE = frozenset(
    "-D -I -MT -U -dependency-file -idirafter -imacros -include -internal-externc-isystem "  # noqa: SIM905
    "-internal-isystem -iquote -isystem -ivfsoverlay -main-file-name -o -target-cpu "
    "-target-feature -triple".split()
)


class CompileResult(NamedTuple):
    bitcode: bytes | None  # None where clang refused the file
    diagnostics: str
    read: list[str]  # empty where an include was not found
    searched: list[str]  # the folders where it looked for headers


def driver_command(
    compiler: Compiler,
    language: str,
    triple: str,
    flags: Sequence[str],
    system_headers: bool = False,
) -> list[str]:
    """The command that compiles for the triple with no processor, less its input and output."""
    command = [*compiler.driver, "-nogpulib", "-fomit-frame-pointer", "-fconvergent-functions"]
    if language != "hip":
        command += [f"--target={triple}", "-nostdlibinc"]
        flags = [*flags, *(standard.flags(compiler, language) if system_headers else ())]
    elif ARCHITECTURES[triple].offload_language == language:
        command += ["--offload-device-only", f"--offload-arch={HIP_STAND_IN}", "-fgpu-rdc"]
        command += ["-fuse-cuid=none", *(() if system_headers else ["-nostdlibinc"])]
        if not (system_headers and _finds_hip([*command, *flags])):
            command += ["-nogpuinc", *(f"-D__{k}__=__attribute__(({k}))" for k in _HIP_KEYWORDS)]
    else:
        raise BuildError(f"HIP sources cannot be built for {triple}")
    needs_header = "-cl-no-stdinc" not in flags or DEFAULT_HEADER in flags
    if language == "cl" and needs_header and not compiler.has_opencl_headers:
        raise ToolError(
            "OpenCL sources need clang's headers, which the ziglang wheel lacks; install clang "
            f"{compiler.major}, or name one with --clang"
        )
    if language == "c++":
        command += ["-fno-exceptions", "-fno-rtti", "-fno-threadsafe-statics"]
    return [*command, *flags, "-fno-color-diagnostics", "-emit-llvm", "-c", "-x", language]


def _finds_hip(command: Sequence[str]) -> bool:
    """Where the flags say where HIP is, clang's own error is the one to give if it is not."""
    if any(word.startswith(("--rocm-path", "--hip-path")) for word in command):
        return True
    return b"error: " not in commands.attempt([*command, "-###", "-c", "-xhip", "-"]).stderr


def as_argument(path: str) -> str:
    return f"./{path}" if path.startswith(("-", "@")) else path


def target_arguments(variant: Variant) -> list[str]:
    """What `clang -cc1` takes to compile for a variant."""
    return [*Machine.of(variant).cc1_arguments, f"-D{WAVE_SIZE_MACRO}={variant.wave}"]


def through_driver(arguments: Iterable[str]) -> list[str]:
    return [word for argument in arguments for word in ("-Xclang", argument)]


def options_in(words: Iterable[str]) -> Iterator[tuple[str, ...]]:
    """Each option of a `clang -cc1` command with its value, whether joined to it or not."""
    rest = iter(words)
    for word in rest:
        if word in _WITH_A_VALUE:
            yield word, next(rest, "")
        elif joined := re.fullmatch(r"(-[DUI]|-i(?:dirafter|macros|quote|system))(.+)", word, re.S):
            yield joined.groups()
        elif joined := re.fullmatch(r"--?(include|imacros)=?(?!-pch)(.+)", word, re.S):
            yield f"-{joined[1]}", joined[2]
        else:
            yield (word,)


def expansion(driver: Sequence[str], folder: Path) -> list[str]:
    """Ask the driver what it would run. That shows what wrappers and response files add."""
    done = commands.attempt([*driver, "-###", "-"], cwd=folder)
    said = os.fsdecode(done.stderr)
    line = re.search(r'^ "[^\n]*" "-cc1" .*', said, re.M | re.S)
    if not line or "error: " in said[: line.start()]:
        raise BuildError("; ".join(re.findall(r"error: (.*)", said)) or said)
    # clang escapes $ as a shell would, which shlex does not undo.
    return shlex.split(re.sub(r"\\(.)", _unescape_dollar, line[0]))[:-3]


class FrontEnd(NamedTuple):
    """A `clang -cc1` command line that waits for its processor and its inputs."""

    arguments: tuple[str, ...]
    language: str
    folder: Path

    @classmethod
    def expand(cls, driver: Sequence[str], folder: Path) -> "FrontEnd":
        return cls.of(expansion(driver, folder), driver[-1], folder)

    @classmethod
    def of(cls, expanded: Sequence[str], language: str, folder: Path) -> "FrontEnd":
        # The driver takes the PTX version from any CUDA that it finds on this machine.
        words = ["+ptx80" if re.fullmatch(r"\+ptx\d+", word) else word for word in expanded]
        return cls((*words, "-disable-llvm-passes"), language, folder).without(*_PER_FILE)

    @property
    def level(self) -> int:
        """The optimisation level that the flags ask for."""
        levels = [word[2:] for word in self.arguments if re.fullmatch(r"-O([0-3szg]|fast)?", word)]
        return (
            {"0": 0, "1": 1, "": 1, "g": 1, "3": 3, "fast": 3}.get(levels[-1], 2) if levels else 0
        )

    @property
    def has_debug_information(self) -> bool:
        return any(word.startswith("-debug-info-kind") for word in self.arguments)

    def values_of(self, *names: str) -> list[str]:
        return [option[1] for option in options_in(self.arguments) if option[0] in names]

    def without(self, *names: str) -> "FrontEnd":
        kept = (option for option in options_in(self.arguments) if option[0] not in names)
        return self._replace(arguments=tuple(word for option in kept for word in option))

    def adding(self, *arguments: str) -> "FrontEnd":
        return self._replace(arguments=(*self.arguments, *arguments))

    def for_variant(self, variant: Variant) -> "FrontEnd":
        return self.adding(*target_arguments(variant))

    def after(self, prelude: Path) -> "FrontEnd":
        """Read a file's directives before any other file, OpenCL's default header included."""
        program, cc1, *rest = self.arguments
        return self._replace(arguments=(program, cc1, "-imacros", str(prelude), *rest))

    def run(self, arguments: Sequence[str]) -> tuple[bytes, list[CompileReport]]:
        """Return the output, and a report for each file that clang started on."""
        command = [*self.arguments, *compile_report.ARGUMENTS, "-x", self.language, *arguments]
        done = commands.attempt(command, cwd=self.folder)
        found = list(compile_report.reports(done.stderr))
        has_errors = any(compile_report.has_errors(report.diagnostics) for report in found)
        if not found or done.returncode < 0 or (done.returncode and not has_errors):
            # It stopped before its first file, or crashed in its last.
            said = os.fsencode(found[-1].diagnostics) if found else done.stderr
            found[-1:] = [CompileReport(_stopped(done.returncode, said), [], [])]
        return done.stdout, found

    def compile(self, paths: Sequence[str]) -> list[CompileResult]:
        """Each file's result is the one that it would have alone."""
        results: dict[str, CompileResult] = {}
        # Debug information names the main file, which a command can do for only one.
        size = largest = 1 if self.has_debug_information else _LARGEST_BATCH
        while batch := [path for path in paths if path not in results][:size]:
            results |= (settled := self._compile_some(batch))
            size = min(2 * len(settled), largest)  # So that the work lost is never the most of it.
        return [results[path] for path in paths]

    def _compile_some(self, batch: Sequence[str]) -> dict[str, CompileResult]:
        """After an error clang writes no more modules, but it still reports each file's errors."""
        is_alone = len(batch) == 1
        named = ("-main-file-name", os.path.basename(batch[0]))
        options = named if is_alone else ("-ferror-limit", "0")
        output, found = self.run([*options, "-emit-llvm-bc", "-o", "-", *batch])
        failed = [compile_report.has_errors(report.diagnostics) for report in found]
        if not is_alone and failed[-1] and not found[-1].searched:  # A crash may cut the output.
            return self._compile_some(batch[: max(len(found) - 1, 1)])
        count = [*failed, True].index(True)
        modules = list(islice(bitstream.split(output), count))
        if [*map(bitstream.is_bitcode, modules)] != [True] * count:
            raise BuildError("the flags make clang write something other than one module a file")
        results, first_names = {}, _FirstNames(self.folder)
        for at, (path, report) in enumerate(zip(batch, found, strict=False)):
            read = report.since(path)
            is_sound = first_names.agree_with(read) and read and (at < count or failed[at])
            if at == 0 or is_sound:
                module = modules[at] if at < count else None
                results[path] = CompileResult(module, report.diagnostics, read, report.searched)
            if not read:  # It is not known what this file left behind.
                break
        return results


class _FirstNames:
    """In a batch, a file keeps the name under which it was first read.

    That name is its `__FILE__`, and what it includes is looked up beside that name.
    """

    def __init__(self, folder: Path) -> None:
        self._identity = cache(lambda name: _identity(os.path.join(folder, name)))
        self._names: dict[object, str] = {}

    def agree_with(self, read: Sequence[str]) -> bool:
        own = {self._identity(name): name for name in reversed(read)}
        self._names = own | self._names
        return own.items() <= self._names.items()


def _identity(path: str) -> object:
    try:
        status = os.stat(path)
    except OSError:  # It is in an overlay.
        return os.path.normpath(path)
    return status.st_dev, status.st_ino


def _stopped(status: int, said: bytes) -> str:
    message = compile_report.shortened(commands.message_in(said))
    if compile_report.has_errors(message):
        return message
    return f"error: {commands.failure('clang', status, os.fsencode(message))}"


def _unescape_dollar(escape: re.Match[str]) -> str:
    return "$" if escape[1] == "$" else escape[0]

"""The front end: source files to unoptimised bitcode, many files to one process."""

import os
import re
import shlex
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from devlibs.errors import BuildError, ToolError
from devlibs.llvm import bitstream, commands
from devlibs.llvm.engine import Machine
from devlibs.llvm.toolchain import Compiler, Toolchain
from devlibs.targets import AMDGCN, NVPTX, Variant
from devlibs.targets.macros import WAVE_SIZE_MACRO

LANGUAGES = {".c": "c", ".cpp": "c++", ".cc": "c++", ".cxx": "c++", ".cl": "cl", ".hip": "hip"}
_HIP_KEYWORDS = ("device", "host", "global", "shared", "constant")
# What the driver adds for one particular file or machine, with the number of values that follow.
_PER_FILE = {
    "-o": 1,
    "-main-file-name": 1,
    "-target-cpu": 1,
    "-emit-llvm-uselists": 0,
    "-disable-free": 0,
}
# The code asks for the code object version, and so leaves it to the link.
OPEN_VERSION = ("-Xclang", "-mcode-object-version=none")
_MOST_LINES = 60
_DEFAULT_HEADER = "-finclude-default-header"


class Compiled(NamedTuple):
    bitcode: bytes | None  # None where clang refused the file
    diagnostics: str


def driver_command(
    compiler: Compiler, language: str, triple: str, flags: Sequence[str]
) -> list[str]:
    """The command that compiles for the triple with no processor, less its input and output."""
    command = [*compiler.driver, "-nogpulib", "-nostdlibinc", "-fomit-frame-pointer"]
    command.append("-fconvergent-functions")
    if language != "hip":
        command.append(f"--target={triple}")
    elif triple == AMDGCN:
        # The driver insists on a processor here. FrontEnd takes it out again.
        command += ["--offload-device-only", "--offload-arch=gfx900", "-nogpuinc", "-fgpu-rdc"]
        command += ["-fuse-cuid=none", *(f"-D__{k}__=__attribute__(({k}))" for k in _HIP_KEYWORDS)]
    else:
        raise BuildError(f"HIP sources cannot be built for {triple}")
    needs_header = "-cl-no-stdinc" not in flags or _DEFAULT_HEADER in flags
    if language == "cl" and needs_header and not compiler.has_opencl_headers:
        raise ToolError(
            "OpenCL sources need clang's headers, which the ziglang wheel lacks; install clang "
            f"{compiler.major}, or name one with --clang"
        )
    if language == "c++":
        command += ["-fno-exceptions", "-fno-rtti", "-fno-threadsafe-statics"]
    return [*command, *flags, "-fno-color-diagnostics", "-emit-llvm", "-c", "-x", language]


def as_argument(path: str) -> str:
    return f"./{path}" if path.startswith(("-", "@")) else path


def forbidding(macros: Sequence[str]) -> str:
    """A header that makes any mention of the macros an error, even one formed by token pasting."""
    return (
        '#pragma clang diagnostic push\n#pragma clang diagnostic ignored "-Weverything"\n'
        f"#pragma clang poison {' '.join(macros)}\n#pragma clang diagnostic pop\n"
    )


def target_arguments(variant: Variant) -> list[str]:
    """What `clang -cc1` takes to compile for a variant."""
    return [*_machine_arguments(Machine.of(variant)), f"-D{WAVE_SIZE_MACRO}={variant.wave}"]


def _machine_arguments(machine: Machine) -> list[str]:
    features = (word for f in machine.features.split(",") for word in ("-target-feature", f))
    return ["-target-cpu", machine.cpu, *features]


def through_driver(arguments: Iterable[str]) -> list[str]:
    return [word for argument in arguments for word in ("-Xclang", argument)]


def generate(bitcode: bytes, machine: Machine, level: int, assembly: bool, option: str) -> bytes:
    """Use clang as a back end alone. `option` is for LLVM."""
    inner = through_driver([*_machine_arguments(machine), "-disable-llvm-passes", "-mllvm", option])
    command = [*Toolchain().compiler().driver, f"--target={machine.triple}", "-nogpulib", "-w"]
    command += [*inner, f"-O{level}", "-fno-addrsig", "-S" if assembly else "-c"]
    return commands.output_of([*command, "-x", "ir", "-", "-o", "-"], bitcode)


class FrontEnd(NamedTuple):
    """A `clang -cc1` command line that waits for its inputs."""

    arguments: tuple[str, ...]
    language: str
    folder: Path

    @classmethod
    def expand(cls, driver: Sequence[str], folder: Path) -> "FrontEnd":
        """Ask the driver what it would run."""
        done = commands.attempt([*driver, "-###", "-"], cwd=folder)
        said = os.fsdecode(done.stderr)
        line = re.search(r'^ "[^\n]*" "-cc1" .*', said, re.M | re.S)
        if not line or "error: " in said[: line.start()]:
            raise BuildError("; ".join(re.findall(r"error: (.*)", said)) or said)
        # clang escapes $ as a shell would, which shlex does not undo.
        words = iter(shlex.split(re.sub(r"\\(.)", _unescape_dollar, line[0]))[:-3])
        arguments: list[str] = []
        for word in words:
            if word in _PER_FILE:
                for _ in range(_PER_FILE[word]):
                    next(words)
            elif re.fullmatch(r"\+ptx\d+", word) and NVPTX in arguments:
                arguments[-1:] = ["-target-feature", "+ptx80"]  # Not that of a CUDA found here.
            else:
                arguments.append(word)
        return cls((*arguments, "-disable-llvm-passes"), driver[-1], folder)

    @property
    def level(self) -> int:
        """The optimisation level that the flags ask for."""
        levels = [word[2:] for word in self.arguments if re.fullmatch(r"-O[0-3szg]?", word)]
        return {"0": 0, "1": 1, "": 1, "g": 1, "3": 3}.get(levels[-1], 2) if levels else 0

    def adding(self, *arguments: str) -> "FrontEnd":
        return self._replace(arguments=(*self.arguments, *arguments))

    def for_variant(self, variant: Variant) -> "FrontEnd":
        return self.adding(*target_arguments(variant))

    def after(self, header: Path) -> "FrontEnd":
        """Read a header first: after OpenCL's default header, and before any -include."""
        program, cc1, *rest = self.arguments
        return self._replace(arguments=(program, cc1, "-include", str(header), *rest))

    def after_precompiling(self, header: Path, precompiled: Path) -> "FrontEnd":
        """As `after`, but parse that header and the large default one once, here."""
        words = self.arguments
        forced = [n for n, word in enumerate(words) if word in ("-include", "-imacros")]
        plain = [word for n, word in enumerate(words) if n not in forced and n - 1 not in forced]
        self._replace(arguments=tuple(plain))._precompile(header, precompiled)
        return self._using(precompiled)

    def through(self, header: str, precompiled: Path) -> "FrontEnd":
        """For sources that open by including this header: parse it here, and skip it there."""
        stub = precompiled.with_suffix(".h")
        stub.write_bytes(os.fsencode(f'#include "{header}"\n'))
        self._precompile(stub, precompiled)
        return self._using(precompiled).adding(f"-pch-through-header={header}")

    def _precompile(self, header: Path, precompiled: Path) -> None:
        command = [word for word in self.arguments if word != "-emit-llvm-bc"]
        output = ("-emit-pch", "-o", precompiled, "-x", self.language, header)
        commands.output_of([*command, *output], cwd=self.folder)

    def _using(self, precompiled: Path) -> "FrontEnd":
        """The last -include-pch counts, and it refers to any that it was made with."""
        rest = tuple(word for word in self.arguments if word != _DEFAULT_HEADER)
        return self._replace(arguments=rest).adding(
            "-include-pch", str(precompiled), "-fno-validate-pch"
        )

    def compile(self, paths: Sequence[str]) -> list[Compiled]:
        command = [*self.arguments, "-o", "-", "-x", self.language, *paths]
        done = commands.attempt(command, cwd=self.folder)
        said = _shortened(commands.message_in(done.stderr))
        if not done.returncode:
            modules = list(bitstream.split(done.stdout))
            if len(modules) != len(paths):
                raise BuildError(
                    "the flags make clang write something other than one module a file"
                )
            return [Compiled(module, "" if n else said) for n, module in enumerate(modules)]
        if len(paths) == 1:
            return [Compiled(None, said or str(commands.failure("clang", done.returncode, b"")))]
        # One error spoils the files after it, so halve the batch until the culprits stand alone.
        middle = len(paths) // 2
        return self.compile(paths[:middle]) + self.compile(paths[middle:])


def _unescape_dollar(escape: re.Match[str]) -> str:
    return "$" if escape[1] == "$" else escape[0]


def _shortened(diagnostics: str) -> str:
    lines = [line for line in diagnostics.splitlines() if "valid target CPU values" not in line]
    rest = len(lines) - _MOST_LINES
    return "\n".join(lines[:_MOST_LINES] + ([f"... and {rest:,} more lines"] if rest > 0 else []))

"""An LLVM installation's work, done through its libLLVM inside the worker process.

Most calls into LLVM concern a tiny module, and take far less time than starting `opt` does.
"""

import ctypes
import re
from collections.abc import Sequence
from ctypes import CDLL, byref, c_char_p, c_size_t, c_void_p
from functools import cache

from devlibs.errors import LLVMError
from devlibs.llvm import failures
from devlibs.llvm.engine import (
    LinkInput,
    Machine,
    Tuning,
    atomics_option,
    default_pipeline,
    runnable,
)
from devlibs.llvm.merging import Linker
from devlibs.llvm.shared_library import DiagnosticHandler

# Values of the C interface's enumerations.
_ERROR_SEVERITY, _RETURN_STATUS, _PIC, _DEFAULT_CODE_MODEL = 0, 2, 2, 0


class LibraryEngine:
    def __init__(self, llvm: CDLL, data: bytes | str) -> None:
        self._llvm, self._context = llvm, None
        self._errors: list[str] = []
        errors = self._errors  # The handler must not keep the engine alive.

        def note(diagnostic: int, _: object) -> None:
            if llvm.LLVMGetDiagInfoSeverity(diagnostic) == _ERROR_SEVERITY:
                errors.append(_taken(llvm, llvm.LLVMGetDiagInfoDescription(diagnostic)))

        self._handler = DiagnosticHandler(note)
        self.replace(data)

    def __del__(self) -> None:
        self._llvm.LLVMContextDispose(self._context)  # Its modules go with it.

    def replace(self, data: bytes | str) -> None:
        # A used context would rename structs, and so change the bytes that we write.
        self._llvm.LLVMContextDispose(self._context)
        self._context = self._llvm.LLVMContextCreate()
        self._llvm.LLVMContextSetDiagnosticHandler(self._context, self._handler, None)
        self._module = self._parse(data)

    def _check(self, failed: object, message: c_void_p | None = None, subject: str = "") -> None:
        said = [*self._errors, _taken(self._llvm, message)]
        self._errors.clear()
        if failed or len(said) > 1:
            text = re.sub(r"^<string>:(?:(\d+):\d+:)? error: ", _line, "\n".join(said).strip())
            raise LLVMError(f"{subject}{text}"[:2000])

    def _parse(self, data: bytes | str) -> c_void_p:
        raw = data.encode() if isinstance(data, str) else data
        source = self._llvm.LLVMCreateMemoryBufferWithMemoryRangeCopy(raw, len(raw), b"<string>")
        module, message = c_void_p(), c_void_p()
        failed = self._llvm.LLVMParseIRInContext(
            self._context, source, byref(module), byref(message)
        )
        self._check(failed, message, "" if isinstance(data, str) else "damaged bitcode: ")
        return module

    def _open(self, data: bytes | str) -> c_void_p:
        """As `_parse`, but a function's body is read only if the linker comes to take it."""
        if isinstance(data, str):
            return self._parse(data)
        source = self._llvm.LLVMCreateMemoryBufferWithMemoryRangeCopy(data, len(data), b"<string>")
        module = c_void_p()
        failed = self._llvm.LLVMGetBitcodeModuleInContext2(self._context, source, byref(module))
        self._check(failed, subject="damaged bitcode: ")
        return module

    def text(self) -> str:
        return _taken(self._llvm, self._llvm.LLVMPrintModuleToString(self._module))

    def bitcode(self) -> bytes:
        return _contents(self._llvm, self._llvm.LLVMWriteBitcodeToMemoryBuffer(self._module))

    def verify(self) -> None:
        failed = self._llvm.LLVMVerifyModule(
            self._module, _RETURN_STATUS, byref(said := c_void_p())
        )
        self._check(failed, said, "invalid IR: ")

    def data_layout(self, triple: str) -> str:
        return _data_layout(self._llvm, triple)

    def undefined(self) -> list[str]:
        llvm, length, names = self._llvm, c_size_t(), []
        for kind in ("Function", "Global"):
            value = getattr(llvm, f"LLVMGetFirst{kind}")(self._module)
            while value:
                if llvm.LLVMIsDeclaration(value):
                    name = ctypes.string_at(
                        llvm.LLVMGetValueName2(value, byref(length)), length.value
                    )
                    names.append(name.decode(errors="surrogateescape"))
                value = getattr(llvm, f"LLVMGetNext{kind}")(value)
        return names

    def _link_in(self, destination: c_void_p, module: c_void_p) -> None:
        self._check(self._llvm.LLVMLinkModules2(destination, module))

    def link(self, parts: Sequence[LinkInput]) -> None:
        Linker(self._open, self._link_in).link(self._module, parts)

    def merge(self, parts: Sequence[LinkInput]) -> None:
        self._module = Linker(self._parse, self._link_in).merged(self._module, parts)

    def run(self, passes: str, machine: Machine) -> None:
        self._set_options(*default_pipeline(Tuning())[1])
        self._run(runnable(passes), _target_machine(self._llvm, machine), {})

    def optimise(self, tuning: Tuning, machine: Machine) -> None:
        settings = {
            "LoopInterleaving": tuning.is_on(tuning.interleave),
            "LoopUnrolling": tuning.is_on(tuning.unroll),
            "InlinerThreshold": tuning.inline_threshold,
        }
        target = _target_machine(self._llvm, machine, tuning.opt)
        passes, vectorisers = default_pipeline(tuning)
        self._set_options(*vectorisers)
        self._run(passes, target, settings)

    def _set_options(self, *options: str) -> None:
        """They are process-wide, so each call sets all that it depends on."""
        words = [word.encode() for word in ("devlibs", *options)]
        self._llvm.LLVMParseCommandLineOptions(len(words), (c_char_p * len(words))(*words), b"")

    def _run(self, passes: str, target: int, settings: dict[str, int | None]) -> None:
        options = self._llvm.LLVMCreatePassBuilderOptions()
        for name, value in settings.items():
            if value is not None:
                getattr(self._llvm, f"LLVMPassBuilderOptionsSet{name}")(options, value)
        error = self._llvm.LLVMRunPasses(self._module, passes.encode(), target, options)
        self._llvm.LLVMDisposePassBuilderOptions(options)
        if error:
            self._errors.append(self._llvm.LLVMGetErrorMessage(error).decode(errors="replace"))
        self._check(error, subject=f"passes {passes}: ")

    def emit(
        self, machine: Machine, level: int, assembly: bool, atomics: str = "iterative"
    ) -> bytes:
        self._set_options(atomics_option(atomics))
        target = _target_machine(self._llvm, machine, level)
        message, output = c_void_p(), c_void_p()
        failed = self._llvm.LLVMTargetMachineEmitToMemoryBuffer(
            target, self._module, not assembly, byref(message), byref(output)
        )
        emitted = _contents(self._llvm, output)
        if failed or self._errors:
            said, self._errors[:] = [*self._errors, _taken(self._llvm, message)], []
            raise failures.reported("\n".join(said))
        return emitted


def _line(place: re.Match[str]) -> str:
    return f"line {place[1]}: " if place[1] else ""


def _taken(llvm: CDLL, message: c_void_p | int | None) -> str:
    """Read and free a string that LLVM allocated."""
    text = ctypes.string_at(message).decode(errors="replace") if message else ""
    llvm.LLVMDisposeMessage(message)
    return text


def _contents(llvm: CDLL, buffer: c_void_p | int) -> bytes:
    data = ctypes.string_at(llvm.LLVMGetBufferStart(buffer), llvm.LLVMGetBufferSize(buffer))
    llvm.LLVMDisposeMemoryBuffer(buffer)
    return data


@cache
def _target_machine(llvm: CDLL, machine: Machine, level: int = 2) -> int:
    target, message = c_void_p(), c_void_p()
    if llvm.LLVMGetTargetFromTriple(machine.triple.encode(), byref(target), byref(message)):
        raise LLVMError(_taken(llvm, message))
    names = (name.encode() for name in machine)
    made: int = llvm.LLVMCreateTargetMachine(target, *names, level, _PIC, _DEFAULT_CODE_MODEL)
    llvm.LLVMSetTargetMachineAsmVerbosity(made, True)
    return made


@cache
def _data_layout(llvm: CDLL, triple: str) -> str:
    layout = llvm.LLVMCreateTargetDataLayout(_target_machine(llvm, Machine(triple)))
    return _taken(llvm, llvm.LLVMCopyStringRepOfTargetData(layout))

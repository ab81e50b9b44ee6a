"""Turning a caller's arguments into a job, and seeing it through in a worker."""

import os
from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from devlibs.errors import InputError, LLVMError, suggestion
from devlibs.files import refuse_past_limit
from devlibs.link.job import Input, LinkJob
from devlibs.llvm import worker, workers
from devlibs.llvm.hooks import HookReads
from devlibs.llvm.pipeline import Extension, name_of, parse_extension
from devlibs.llvm.toolchain import Toolchain

SUFFIXES = {"hsaco": ".hsaco", "object": ".o", "asm": ".s", "bitcode": ".bc", "ir": ".ll"}
OUTPUTS = tuple(SUFFIXES)
StageObserver = Callable[[str, str], object]
# Given the files read, then the folders that a compile searched, or else what the hooks read.
ReadObserver = Callable[[list[str], list[str] | None, HookReads | None], object]


def output_for(path: str) -> Any:
    """The kind of output that a file's name asks for, if any."""
    kinds = {suffix: kind for kind, suffix in SUFFIXES.items()} | {".ptx": "asm"}
    return kinds.get(os.path.splitext(path)[1])


def inputs(kernels: Any) -> list[Input]:
    listed = kernels if isinstance(kernels, list | tuple) else [kernels]
    if not listed:
        raise InputError("there is no kernel to link")
    return [
        _input(k, "the kernel" if len(listed) == 1 else f"kernel {n}")
        for n, k in enumerate(listed, 1)
    ]


def _input(kernel: Any, name: str) -> Input:
    is_ir = isinstance(kernel, str) and ("\n" in kernel or "define " in kernel or not kernel)
    if isinstance(kernel, os.PathLike | str) and not is_ir:
        return Input(os.fspath(kernel), Path(kernel))
    content: bytes | str
    if isinstance(kernel, bytes | bytearray | memoryview):
        content = bytes(kernel)
    elif hasattr(kernel, "as_bitcode"):  # llvmlite.binding.ModuleRef
        content = kernel.as_bitcode()
    elif is_ir or hasattr(kernel, "get_identified_types"):  # llvmlite.ir.Module
        content = str(kernel).removeprefix("\ufeff")
    else:
        kinds = "bytes, IR text, a path or an llvmlite module"
        raise InputError(f"{name} is of type {type(kernel).__name__}, not {kinds}")
    refuse_past_limit(name, len(content))
    return Input(name, content)


def choice(what: str, value: str, known: Sequence[str]) -> str:
    if value not in known:
        hint = suggestion(str(value), known) or f"; choose from {', '.join(known)}"
        raise InputError(f"unknown {what} {value}{hint}")
    return value


class _CallersFunction:
    """Stands in the worker for a function that stays in the caller's process."""

    def __init__(self, number: int, name: str) -> None:
        self.number, self.name = number, name

    def __call__(self, ir: str) -> str | None:
        edited: str | None = worker.ask("extension", self.number, ir)
        return edited


class Callbacks:
    """The caller's functions, which the worker calls through its pipe."""

    def __init__(self, on_stage: StageObserver | None, on_read: ReadObserver | None) -> None:
        self._observers: dict[str, Callable[..., object] | None] = {
            "stage": on_stage,
            "read": on_read,
        }
        self._functions: list[Callable[[str], str | None]] = []

    def sendable(
        self, extensions: Mapping[str, Extension | Sequence[Extension]]
    ) -> dict[str, list[Extension]]:
        return {
            point: [
                self._stand_in(e)
                for e in ([added] if isinstance(added, str) or callable(added) else added)
            ]
            for point, added in extensions.items()
        }

    def _stand_in(self, extension: Extension) -> Extension:
        extension = parse_extension(extension) if isinstance(extension, str) else extension
        if isinstance(extension, str):
            return extension
        self._functions.append(extension)
        return _CallersFunction(len(self._functions) - 1, name_of(extension))

    def run(self, job: LinkJob) -> bytes:
        if not any(given.is_source for given in job.inputs):
            for flag in (flag for flag in job.flags if flag.startswith(("-fsanitize", "-m"))):
                raise InputError(
                    f"{flag} is for source files, and no input is one; compile with it"
                )

        def link_with(toolchain: Toolchain) -> bytes:
            return workers.run_answering(self._answer, _link, job._replace(toolchain=toolchain))

        try:
            return job.toolchain.attempt(link_with)
        except LLVMError as error:
            names = [given.name for given in job.inputs]
            if not str(error).startswith(tuple(names)):  # A crash says nothing of the inputs.
                error.args = (f"{', '.join(names)}: {error}",)
            raise

    def _answer(self, kind: str, *arguments: Any) -> object:
        if kind == "extension":
            return self._functions[arguments[0]](arguments[1])
        observer = self._observers[kind]
        assert observer
        observer(*arguments)
        return None


def fork_worker() -> None:
    """For a command, as early as it can. Importing the linker is then the other core's work."""
    workers.fork_ahead()
    # These load shared libraries, which would have to wait while libLLVM loads.
    for module in ("hashlib", "json", "zlib"):
        workers.prepare(import_module, module)
    workers.prepare(
        worker.import_in_background, "devlibs.link.linker", "devlibs.llvm.library_engine"
    )


def _link(job: LinkJob) -> bytes:
    from devlibs.link.linker import link  # Only the worker needs it.

    return link(job)

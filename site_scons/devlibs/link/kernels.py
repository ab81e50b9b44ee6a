"""Reading the inputs of a link."""

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from devlibs.errors import InputError, LinkError, about
from devlibs.files import read_input
from devlibs.link.job import Input, Job
from devlibs.llvm import archive, clang, worker
from devlibs.llvm.clang import FrontEnd
from devlibs.llvm.engine import Engine
from devlibs.llvm.ir import targeting
from devlibs.llvm.ir.module import Module
from devlibs.llvm.ir.symbol import Symbol
from devlibs.store.catalogue import Selection

_expand = lru_cache(64)(FrontEnd.expand)


class Kernel(NamedTuple):
    """One input, held by LLVM and as text."""

    name: str
    code: Engine
    module: Module

    @property
    def entry_points(self) -> list[Symbol]:
        """The functions that speak for the module. A local one may yet prove to be dead code."""
        functions = self.module.functions()
        return [f for f in functions if f.is_kernel] or [f for f in functions if not f.is_local]


def is_source(given: Input) -> bool:
    return isinstance(given.content, Path) and given.content.suffix in clang.LANGUAGES


def read(given: Input, job: Job) -> Kernel:
    data = read_input(given.content) if isinstance(given.content, Path) else given.content
    with about(given.name):
        if not data or (isinstance(data, bytes) and archive.is_archive(data)):
            raise InputError("is an archive, not a kernel" if data else "is empty")
        if given.name.endswith(".cu"):
            raise InputError("is CUDA, which devlibs does not compile; give it clang's bitcode")
        code = job.toolchain.load_input(data)
        module = Module.parse(code.text())
        targeting.checked_triple(module)
        # clang 23 leaves out the default wave size. Hand-made IR that does so has not chosen one.
        if "llvm.ident" in module.named_metadata:
            targeting.claim_explicitly(module)
    return Kernel(given.name, code, module)


def compiled(given: Input, job: Job, selection: Selection) -> Kernel:
    path, variant = given.content, selection.request
    assert isinstance(path, Path)
    read_input(path)  # For the same refusals as any other input.
    flags = [
        f"-O{job.pipeline.level}",
        f"-I{selection.manifest.root}/include",
        *clang.OPEN_VERSION,
        *job.flags,
    ]
    language = clang.LANGUAGES[path.suffix]
    driver = clang.driver_command(job.toolchain.compiler(), language, variant.triple, flags)
    front_end = _expand(tuple(driver), Path.cwd()).for_variant(variant)
    (made,) = front_end.compile([clang.as_argument(str(path))])
    if job.reports_reads:
        worker.ask("read", getattr(made, "read", []), getattr(made, "searched", []), None)
    if not made.bitcode:
        raise LinkError(f"{given.name} does not compile for {variant}:\n{made.diagnostics}")
    return read(Input(given.name, made.bitcode), job)

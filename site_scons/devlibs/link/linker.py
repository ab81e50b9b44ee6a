"""One link from start to finish. Runs in a worker."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from devlibs.errors import InputError, LinkError, about
from devlibs.link import emission, kernels, modes, options, sanitizers, set_libraries, target
from devlibs.link.job import LinkJob
from devlibs.link.kernels import InputModule
from devlibs.link.libraries import SymbolIndex, UserMember
from devlibs.link.program import LinkedProgram
from devlibs.link.resolution import Resolver
from devlibs.llvm import archive, hooks, offload, worker
from devlibs.llvm.engine import Engine
from devlibs.store.catalogue import Catalogue, Selection
from devlibs.store.manifest import NAME as MANIFEST_NAME
from devlibs.targets import Variant

_catalogue = lru_cache(16)(Catalogue)


class _Inputs(NamedTuple):
    kernels: list[InputModule]
    members: list[InputModule]  # of the archives among them
    selection: Selection


def link(job: LinkJob) -> bytes:
    if not job.reports_reads:
        return _link(job)
    linked, read = hooks.traced(_link, job)
    worker.ask("read", [], None, read)
    return linked


def _link(job: LinkJob) -> bytes:
    def observe(stage: str, code: Engine) -> None:
        if job.is_observed:
            worker.ask("stage", stage, code.text())

    inputs, members, selection = _read(job)
    variant = selection.request
    output = emission.checked_output(job, variant)
    if not any(kernel.module.definitions() for kernel in inputs):
        raise LinkError(f"{job.inputs[0].name} defines nothing, so there is nothing to link")
    _refuse_mixed_formats([*inputs, *members])
    settled = options.settle(job, inputs, selection)
    settled_modes = modes.settle(job, inputs, variant, settled.flush_denormals)
    chosen = sanitizers.libraries_for(selection.libraries, variant, sanitizers.is_asked_by(inputs))
    with set_libraries.of_sets(chosen, job.toolchain) as offered:
        if members:
            offered = SymbolIndex([*map(UserMember, members), *offered.ordered])
        resolver = Resolver(inputs, offered, job.toolchain)
        program = LinkedProgram(job, inputs, resolver, variant, settled, settled_modes, observe)
        program.build()
        with about(f"{job.inputs[0].name} for {variant}"):
            return emission.emit(program.code, program.module, output, settled_modes.machine, job)


def _read(job: LinkJob) -> _Inputs:
    """Sources and archives are read last, for the target that the rest settle."""
    catalogue, toolchain = _catalogue(job.roots), job.toolchain
    asked = target.requested(job, catalogue)
    read: dict[int, list[InputModule]] = {}
    archives = []
    for number, given in enumerate(job.inputs):
        if given.is_source:
            continue
        if isinstance(data := kernels.content_of(given), bytes) and archive.is_archive(data):
            archives.append((given.name, data))
        elif found := kernels.read(given.name, data, toolchain, asked):
            read[number] = found
        else:
            raise InputError(f"{given.name}: is neither LLVM bitcode nor IR text, and holds none")
    if len(archives) == len(job.inputs):
        raise InputError(f"{archives[0][0]}: is an archive, not a kernel; name a kernel before it")
    variant = target.settle(job, [k for found in read.values() for k in found], catalogue)
    read = {n: [target.fitted(kernel, variant) for kernel in found] for n, found in read.items()}
    selection = catalogue.select(variant, toolchain.major, job.sets, job.libraries)
    if job.reports_reads:
        worker.ask(
            "read", [str(m.directory / MANIFEST_NAME) for m in selection.manifests], None, None
        )
    for number, given in enumerate(job.inputs):
        if given.is_source:
            from devlibs.link import sources  # Most links compile nothing.

            read[number] = [target.fitted(sources.compiled(given, job, selection), variant)]
    members = [m for name, data in archives for m in _members(name, data, job, variant)]
    return _Inputs([kernel for n in sorted(read) for kernel in read[n]], members, selection)


def _members(name: str, data: bytes, job: LinkJob, variant: Variant) -> Iterator[InputModule]:
    with about(name):
        listed = archive.members(data)
    seen: set[str] = set()
    for member, start, end in listed:
        for kernel in kernels.read(f"{name}({member})", data[start:end], job.toolchain, variant):
            label = kernel.name if kernel.name not in seen else f"{kernel.name} number {len(seen)}"
            seen.add(label)
            yield target.fitted(kernel._replace(name=label), variant)
    if not seen and any(offload.is_host_object(data[m.start : m.end]) for m in listed):
        raise InputError(f"{name}: holds only the host's code; compile it with -fgpu-rdc")


def _refuse_mixed_formats(inputs: Sequence[InputModule]) -> None:
    printing = [kernel.name for kernel in inputs if kernel.module.has_numbered_formats]
    if len(printing) > 1:
        raise LinkError(
            f"{printing[0]} and {printing[1]} have each numbered their printf formats, which would "
            "be mixed up; link their sources, or bitcode made with -Xclang -disable-llvm-passes"
        )

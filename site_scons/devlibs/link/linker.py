"""One link from start to finish. Runs in a worker."""

from collections.abc import Sequence
from functools import lru_cache

from devlibs.errors import LinkError, about
from devlibs.link import emission, kernels, options, program, symbols, target
from devlibs.link.job import Job
from devlibs.link.kernels import Kernel
from devlibs.link.libraries import Libraries
from devlibs.llvm import hooks, pipeline, worker
from devlibs.llvm.engine import Engine, Part, Tuning
from devlibs.llvm.ir.local_memory import ALLOCATORS
from devlibs.llvm.ir.module import Module
from devlibs.store.catalogue import Catalogue, Selection
from devlibs.targets import AMDGCN
from devlibs.targets.controls import OPTION_CONTROLS

_catalogue = lru_cache(16)(Catalogue)


def link(job: Job) -> bytes:
    if not job.reports_reads:
        return _link(job)
    linked, read = hooks.traced(_link, job)
    worker.ask("read", [], None, read)
    return linked


def _link(job: Job) -> bytes:
    def observe(stage: str, code: Engine) -> None:
        if job.is_observed:
            worker.ask("stage", stage, code.text())

    inputs, selection = _read(job)
    output = emission.checked_output(job.emit, selection.request)
    settled = options.settle(job, inputs, selection)
    machine = target.machine(job, inputs, selection.request)
    libraries = Libraries(selection.manifest)
    symbols.refuse_duplicates(inputs)
    symbols.refuse_wrong_signatures(inputs, libraries)
    own = [symbol for kernel in inputs for symbol in kernel.module.definitions()]
    if not own:
        raise LinkError(f"{job.inputs[0].name} defines nothing, so there is nothing to link")

    code = inputs[0].code if len(inputs) == 1 else _together(inputs, job)
    observe("kernel", code)
    if machine.triple == AMDGCN and any("printf" in kernel.module.symbols for kernel in inputs):
        code.optimise(Tuning(0), machine)  # Turns printf into calls of the library.
    members, undefined = libraries.link_into(code)
    module = Module.parse(code.text())
    program.unify(module, machine, settled, job.toolchain.major)
    program.internalise(module, {symbol.name for symbol in own if not symbol.is_local})
    code.replace(text := str(module))
    observe(f"link {' '.join(members) or 'nothing'}", code)

    if not job.pipeline.level:
        pipeline.fold(code, machine, text=text, spared={symbol.name for symbol in own})
        observe("fold", code)
    job.pipeline.run(code, machine, any(name in undefined for name in ALLOCATORS), observe)
    missing = {name for name in undefined if not name.startswith("llvm.")}
    if job.pipeline.extensions or missing.difference(OPTION_CONTROLS.values()):
        symbols.refuse_undefined(module := Module.parse(code.text()), inputs, libraries)
    with about(f"{job.inputs[0].name} for {selection.request}"):
        return emission.emit(code, module, output, machine, job)


def _read(job: Job) -> tuple[list[Kernel], Selection]:
    """Sources come last, because they are compiled for the target that the rest settle."""
    catalogue = _catalogue(job.roots)
    inputs = [kernels.read(given, job) for given in job.inputs if not kernels.is_source(given)]
    variant = target.settle(job, inputs, catalogue)
    inputs = [target.fitted(kernel, variant) for kernel in inputs]
    selection = catalogue.select(variant, job.toolchain.major)
    if job.reports_reads:
        worker.ask("read", [str(selection.directory / "variant.json")], None, None)
    compiled = (kernels.compiled(g, job, selection) for g in job.inputs if kernels.is_source(g))
    return [*inputs, *(target.fitted(kernel, variant) for kernel in compiled)], selection


def _together(inputs: Sequence[Kernel], job: Job) -> Engine:
    def part(kernel: Kernel) -> Part:
        lazy = (s.name for s in kernel.module.definitions() if s.linkage.startswith("linkonce"))
        return Part(kernel.code.bitcode(), list(lazy))

    code = job.toolchain.load(str(Module(inputs[0].module.triple, inputs[0].module.data_layout)))
    code.merge([part(kernel) for kernel in inputs])
    return code

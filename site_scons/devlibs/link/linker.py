"""One link from start to finish. Runs in a worker."""

from collections.abc import Collection, Sequence
from functools import lru_cache

from devlibs.catalogue import Catalogue
from devlibs.errors import LinkError, about
from devlibs.link import emission, kernels, settle
from devlibs.link.job import Job
from devlibs.link.kernels import Kernel
from devlibs.link.libraries import Libraries
from devlibs.llvm import pipeline, worker
from devlibs.llvm.engine import Engine, Machine, Tuning
from devlibs.llvm.ir import denormals, questions, signatures, targeting
from devlibs.llvm.ir.local_memory import ALLOCATORS
from devlibs.llvm.ir.module import Module
from devlibs.llvm.ir.symbol import Symbol
from devlibs.llvm.ir.syntax import Attributes
from devlibs.llvm.stamp import GUARD_FLAG
from devlibs.targets import AMDGCN, NVPTX
from devlibs.targets.controls import fixed_controls

# The CUDA driver defines these when it loads the PTX.
_NVIDIA_SYSTEM_CALLS = ("vprintf", "malloc", "free", "__assertfail")
_catalogue = lru_cache(16)(Catalogue)


def link(job: Job) -> bytes:
    return _Link(job).run()


class _Link:
    def __init__(self, job: Job) -> None:
        self.job = job
        catalogue = _catalogue(job.roots)
        self.kernels = [kernels.read(i, job) for i in job.inputs if not kernels.is_source(i)]
        self.variant = variant = settle.target(job, self.kernels, catalogue)
        self.output = emission.checked_output(job.emit, variant)
        for kernel in self.kernels:
            settle.refuse_other_triples_and_controls(kernel, variant)
        self.machine = Machine.of(variant)
        self.kernels = [self._answered(kernel) for kernel in self.kernels]
        selection = catalogue.select(variant, job.toolchain.major)
        sources = filter(kernels.is_source, job.inputs)
        self.kernels += [self._answered(kernels.compiled(i, job, selection)) for i in sources]
        self.options = settle.options(job, self.kernels, selection)
        self.modes = settle.modes(job, self.kernels, variant)
        self.machine = self.machine._replace(features=",".join([*variant.features, *self.modes]))
        self.libraries = Libraries(selection.manifest)

    def run(self) -> bytes:
        defined = [(k.module, s) for k in self.kernels for s in k.module.definitions()]
        own = {symbol.name for _, symbol in defined if not symbol.is_local}
        self._refuse_wrong_signatures()
        code = self.kernels[0].code
        for kernel in self.kernels[1:]:
            with about(kernel.name):
                code.link([kernel.code.bitcode()])
        self._observe("kernel", code)
        if self.variant.triple == AMDGCN and any(
            "printf" in k.module.symbols for k in self.kernels
        ):
            code.optimise(Tuning(0), self.machine)  # Turns printf into calls of the library.
        members, undefined = self.libraries.link_into(code)
        module = self._specialised(Module.parse(code.text()), own)
        code.replace(text := str(module))
        self._observe(f"link {' '.join(members) or 'nothing'}", code)
        tuning = self.job.pipeline.tuning
        if not (tuning and tuning.opt):
            pipeline.fold(code, self.machine, text=text, spared={s.name for _, s in defined})
            self._observe("fold", code)
        allocates = any(name in undefined for name in ALLOCATORS)
        self.job.pipeline.run(code, self.machine, allocates, self._observe)
        if self.job.pipeline.extensions or not self.answers.keys() >= set(undefined):
            self._refuse_undefined(module := Module.parse(code.text()))
        with about(f"{self.job.inputs[0].name} for {self.variant}"):
            return emission.emit(code, module, self.output, self.machine, self.job)

    def _observe(self, stage: str, code: Engine) -> None:
        if self.job.is_observed:
            worker.ask("stage", stage, code.text())

    def _answered(self, kernel: Kernel) -> Kernel:
        """Fold the kernel's own questions first: a dead branch may hold anything at all."""
        name, code, module = kernel
        triple, answers = self.variant.triple, fixed_controls(self.variant)
        header = triple, code.data_layout(triple)
        asks = any(name in module.symbols for name in (*answers, *questions.QUERIES))
        used = {name for symbol in module.definitions() for name in symbol.uses}
        unused = [
            s.name for s in module.symbols.values() if not s.is_defined and s.name not in used
        ]
        if (
            asks
            or unused
            or (module.triple, module.data_layout) != header
            or module.flag(GUARD_FLAG)
        ):
            module.triple, module.data_layout = header
            module.set_flag(GUARD_FLAG, None)
            with about(name):
                questions.queries_to_loads(module)
                questions.answer(module, answers)
                code.replace(text := str(module))
                code.verify()
            if asks:
                pipeline.fold(code, self.machine, text=text)
            elif unused:
                code.run("strip-dead-prototypes", self.machine)
            kernel = kernel._replace(module=Module.parse(code.text()))
        settle.refuse_other_targets(kernel, self.variant)
        return kernel

    def _refuse_wrong_signatures(self) -> None:
        """LLVM would link such a call, and then take it for unreachable."""
        for kernel in self.kernels:
            for user, name, used_as in signatures.uses_of_declarations(kernel.module):
                actual = self._signature_in_kernels(name) or self.libraries.signature(name)
                if actual and not signatures.agree(used_as, actual):
                    raise LinkError(
                        f"{kernel.name}: {user} uses {name} as `{used_as}`, but it is `{actual}`"
                    )

    def _signature_in_kernels(self, name: str) -> str | None:
        for _, _, module in self.kernels:
            if (symbol := module.symbols.get(name)) and symbol.is_defined and not symbol.is_local:
                return signatures.signature(module, symbol)
        return None

    def _specialised(self, module: Module, own: Collection[str]) -> Module:
        """Make one program of kernel and library: one target, one set of options, no exports."""
        flush, version = self.options.flush_denormals, self.options.code_object_version
        self.answers = self.options._replace(flush_denormals=bool(flush)).controls()
        questions.answer(module, self.answers)
        module.set_flag(GUARD_FLAG, None)
        if self.variant.triple == AMDGCN and version:
            if (built_for := targeting.code_object_version(module)) not in (None, version):
                raise LinkError(
                    f"the library is built for code object version {built_for}, not {version}"
                )
            targeting.set_code_object_version(module, version)
        for symbol in module.definitions():
            is_library = symbol.name not in own and not symbol.is_for_the_host
            is_visible = not symbol.is_local and symbol.linkage != "appending"
            if is_visible and (is_library or _exists_to_be_inlined(symbol, module)):
                module.add(symbol.with_linkage("internal"))

        def retarget(attributes: Attributes) -> None:
            targeting.stamp(attributes, self.variant.cpu, self.machine.features.split(","))
            # As clang assumes. The optimiser takes it off whatever has no cross-lane operation.
            attributes["convergent"] = None
            if flush is not None:
                denormals.settle(attributes, flush, self.job.toolchain.major)

        module.edit_attributes(retarget)
        return module

    def _refuse_undefined(self, module: Module) -> None:
        allowed = _NVIDIA_SYSTEM_CALLS if self.variant.triple == NVPTX else ()
        for user in module.definitions():
            for symbol in (module.symbols[name] for name in user.uses if name not in allowed):
                if not symbol.is_defined and not symbol.may_stay_undefined:
                    raise self.libraries.refusal(symbol.name, self._origin(user.name))

    def _origin(self, name: str) -> str:
        holders: Sequence[Kernel] = [k for k in self.kernels if name in k.module.symbols]
        return f"{holders[0].name}: {name}" if holders else name


def _exists_to_be_inlined(symbol: Symbol, module: Module) -> bool:
    """clang's second copy of an OpenCL kernel, or a wrapper whose callers give it a size."""
    if not symbol.is_function or symbol.is_kernel:
        return False
    allocates = any(name in module.symbols for name in ALLOCATORS)
    is_wrapper = allocates and "alwaysinline" in module.attributes(symbol)
    return is_wrapper or symbol.name.startswith("__clang_ocl_kern_imp_")

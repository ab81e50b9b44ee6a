"""The kernels and the library code that they need, as one module going through the optimiser."""

import re
from collections.abc import Sequence

from devlibs.errors import LinkError
from devlibs.link import deferral, inlining, sanitizers, undefined
from devlibs.link.job import LinkJob
from devlibs.link.kernels import InputModule
from devlibs.link.libraries import UserMember, keep_inline_definitions
from devlibs.link.modes import Modes
from devlibs.link.resolution import Resolver
from devlibs.llvm import bridges, pipeline
from devlibs.llvm.engine import Engine, LinkInput, Tuning
from devlibs.llvm.ir import guards, questions, targeting
from devlibs.llvm.ir.local_memory import ALLOCATORS
from devlibs.llvm.ir.module import Module
from devlibs.llvm.ir.symbol import Symbol
from devlibs.llvm.ir.syntax import Attributes
from devlibs.llvm.math import table, uses
from devlibs.llvm.math.lowering import Lowering
from devlibs.llvm.pipeline import Observer
from devlibs.targets import Variant
from devlibs.targets.controls import Options

# What the optimiser inferred that a function does not need, which code linked later may.
_INFERRED = re.compile(r"amdgpu-(no-.*|agpr-alloc)")


class LinkedProgram:
    """Math is lowered after the optimiser has folded its constants, and then optimised again."""

    def __init__(
        self,
        job: LinkJob,
        inputs: Sequence[InputModule],
        resolver: Resolver,
        variant: Variant,
        options: Options,
        modes: Modes,
        observe: Observer,
    ) -> None:
        self._job, self._inputs, self._resolver, self._variant = job, inputs, resolver, variant
        self._options, self._modes, self._observe = options, modes, observe
        self._math = Lowering(
            variant.architecture,
            job.toolchain.major,
            self._lasting_signature,
            bool(options.unsafe_math),
            (operation for kernel in inputs for operation in uses.operations_in(kernel.module)),
        )
        self._spared = {s.name for kernel in inputs for s in kernel.module.definitions()}
        self._awaits_math, self._is_sanitised = False, sanitizers.is_asked_by(inputs)
        self.code = self._joined()
        self.module = inputs[0].module  # As text, at some point since its kernels were final.

    def _lasting_signature(self, name: str) -> str | None:
        """The optimiser may drop an input's inline function before math comes to need it."""
        own = self._resolver.own.get(name)
        is_inline = own and own.symbol.linkage.startswith("linkonce")
        return None if is_inline else self._resolver.signature(name)

    def _joined(self) -> Engine:
        first, *rest = inputs = self._inputs
        for kernel in inputs:
            edits = [
                self._resolver.give_way(kernel),
                bridges.bridge(kernel.module, self._resolver.signature, f"{kernel.name}: "),
                bool(rest) and keep_inline_definitions(kernel.module),
            ]
            if kernel is first and self._is_sanitised:
                libraries = self._resolver.libraries.ordered
                runtime = next(each for each in libraries if each.name == sanitizers.RUNTIME)
                sanitizers.keep_runtime(kernel.module, runtime)
                edits.append(True)
            if any(edits):
                kernel.store()
        if rest:
            first.code.link([LinkInput(kernel.code.bitcode(), ()) for kernel in rest])
        return first.code

    def build(self) -> None:
        code, machine, steps = self.code, self._modes.machine, self._job.pipeline
        self._observe("kernel", code)
        prints = any("printf" in kernel.module.symbols for kernel in self._inputs)
        if prints and self._variant.architecture.expands_printf:
            code.optimise(Tuning(0), machine)  # Turns printf into calls of the library.
        self._link_libraries(early=True)
        allocates = any(name in self.module.symbols for name in ALLOCATORS)
        steps.run(code, machine, allocates, self._observe, self._after_default_pipeline)
        if steps.extensions.get("optimizer-last"):
            self._lower_math()
        declared = code.undefined()
        is_open = self._math.may_lower(filter(None, map(table.of_intrinsic, declared)))
        is_open = is_open or not all(name.startswith("llvm.") for name in declared)
        if is_open or self._awaits_math or steps.extensions:
            self.module = Module.parse(code.text())
            major, libraries = self._job.toolchain.major, self._resolver.libraries
            undefined.refuse_undefined(self.module, self._inputs, libraries, self._variant, major)
        if not steps.level:
            self._avoid_misselection()

    def _avoid_misselection(self) -> None:
        """It comes after the last fold, because inlining would remove what it adds."""
        from devlibs.llvm.math import half_operands

        is_needed = half_operands.are_misselected(
            self._variant.architecture, self._job.toolchain.major
        )
        if is_needed and half_operands.set_apart(module := Module.parse(self.code.text())):
            self.code.replace(str(module))

    def _after_default_pipeline(self) -> None:
        if self._awaits_math or self._job.pipeline.extensions:
            self._lower_math()
        if self._is_sanitised and sanitizers.needs_instrumenting(self._inputs):
            self.code.run(sanitizers.PASS, self._modes.machine)
            self._observe(sanitizers.PASS, self.code)

    def _lower_math(self) -> None:
        module = Module.parse(self.code.text())
        if deferral.resume(module) | self._math.c_calls(module) | self._math.intrinsics(module):
            module.edit_attributes(_forget_inferred)
            self.code.replace(str(module))
        elif not any(map(self._is_to_be_hidden, module.definitions())):
            return
        self._link_libraries(early=False)
        if tuning := self._job.pipeline.tuning:
            self.code.optimise(tuning, self._modes.machine)
            self._observe(f"default<O{tuning.opt}>", self.code)

    def _link_libraries(self, early: bool) -> None:
        code, resolver = self.code, self._resolver
        before, for_kernels = len(resolver.loaded), early
        while True:
            resolver.link_into(code, for_kernels)
            module, for_kernels = Module.parse(code.text()), False
            declared = set(module.symbols)
            self._math.c_calls(module)
            self._math.intrinsics(module, early)
            # The lowering may have come to need more members, or more of itself.
            if all(module.symbols[name].is_defined for name in module.symbols.keys() - declared):
                break
            code.replace(str(module))
        self._check_library_calls(module)
        self._settle_options(module)
        self._modes.apply(module)
        self._awaits_math |= self._math.may_lower(uses.operations_in(module))
        self._internalise(module, keeps_state=early and self._awaits_math)
        if self._inlines_freely(module):
            inlining.inline_single_calls(module, self._spared)
        if early and self._awaits_math and self._is_plain(module):
            deferral.defer_unrelated(module, self._math)
        self.module = module
        code.replace(text := str(module))
        members = " ".join(list(resolver.loaded)[before:]) or "nothing"
        self._observe(f"{'link' if early else 'math'} {members}", code)
        if not self._job.pipeline.level:
            pipeline.fold(code, self._modes.machine, text=text, spared=self._spared)
            self._observe("fold", code)

    def _is_plain(self, module: Module) -> bool:
        """Whether only the optimiser will read the attributes that steer it."""
        steps = self._job.pipeline
        is_special = self._is_sanitised or any(name in module.symbols for name in ALLOCATORS)
        return bool(steps.level) and not steps.extensions and not is_special

    def _inlines_freely(self, module: Module) -> bool:
        tuning = self._job.pipeline.tuning
        is_steered = tuning and tuning.inline_threshold is not None
        return bool(self._resolver.loaded) and not is_steered and self._is_plain(module)

    def _check_library_calls(self, module: Module) -> None:
        """The build has checked each library's calls of its own definitions, and no others."""
        resolver = self._resolver
        if not resolver.loaded:
            return
        names = {name for name, own in resolver.own.items() if not own.symbol.is_kernel}
        names |= resolver.contested
        for library in resolver.loaded.values():
            if isinstance(library, UserMember):
                names |= library.kernel.module.symbols.keys()
        bridges.bridge_overrides(module, names, self._spared, resolver.signature)

    def _settle_options(self, module: Module) -> None:
        options = self._options._replace(flush_denormals=bool(self._options.flush_denormals))
        questions.answer(module, options.controls())
        guards.remove(module)
        if version := options.code_object_version:
            if (built := targeting.code_object_version(module)) not in (None, version):
                raise LinkError(
                    f"the library is built for code object version {built}, not {version}"
                )
            targeting.set_code_object_version(module, version)

    def _is_to_be_hidden(self, symbol: Symbol) -> bool:
        if symbol.is_local or symbol.linkage == "appending" or symbol.is_for_the_host:
            return False
        return symbol.name not in self._resolver.own and not symbol.name.startswith("__asan_")

    def _internalise(self, module: Module, keeps_state: bool) -> None:
        """Leave visible only what the kernels define and what the host looks up.

        With `keeps_state`, so is what a member that is linked later must share and not repeat.
        """
        for symbol in module.definitions():
            own = self._resolver.own.get(symbol.name)
            if self._is_to_be_hidden(symbol):
                is_repeatable = symbol.linkage == "linkonce_odr" and not symbol.is_mutable
                if is_repeatable or not keeps_state:
                    module.replace(symbol.with_comdat(None).with_linkage("internal"))
            elif symbol.is_local or symbol.linkage == "appending":
                continue
            elif _exists_to_be_inlined(symbol, module):
                module.replace(symbol.with_linkage("internal"))
            elif symbol.is_kernel and symbol.linkage.startswith("linkonce"):  # It would be dropped.
                module.replace(symbol.with_linkage("weak_odr", symbol.visibility))
            elif own and own.symbol.linkage != symbol.linkage and not symbol.is_kernel:
                module.replace(symbol.with_linkage(own.symbol.linkage, symbol.visibility))


def _forget_inferred(attributes: Attributes) -> None:
    for key in list(filter(_INFERRED.fullmatch, attributes)):
        del attributes[key]


def _exists_to_be_inlined(symbol: Symbol, module: Module) -> bool:
    """clang's second copy of an OpenCL kernel, or a wrapper whose callers give it a size."""
    if not symbol.is_function or symbol.is_kernel:
        return False
    allocates = any(name in module.symbols for name in ALLOCATORS)
    is_wrapper = allocates and "alwaysinline" in module.attributes(symbol)
    return is_wrapper or symbol.name.startswith("__clang_ocl_kern_imp_")

"""The engine that runs LLVM inside the worker process."""

import re
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

from devlibs.errors import LLVMError, about
from devlibs.llvm.binding import llvm
from devlibs.llvm.engine import Engine, LinkInput, Machine, Tuning, atomics_option
from devlibs.llvm.merging import Linker

_ASSEMBLY = re.compile(r' asm (?:\w+ )*"[^"]')
# The passes that llvmlite can add by itself, under their names in `opt`.
_PASSES = {
    "adce": "aggressive_dce_pass",
    "aggressive-instcombine": "aggressive_instcombine_pass",
    "always-inline": "always_inliner_pass",
    "argpromotion": "argument_promotion_pass",
    "constmerge": "constant_merge_pass",
    "dce": "dead_code_elimination_pass",
    "deadargelim": "dead_arg_elimination_pass",
    "dse": "dead_store_elimination_pass",
    "function-attrs": "post_order_function_attributes_pass",
    "globaldce": "global_dead_code_eliminate_pass",
    "globalopt": "global_opt_pass",
    "instcombine": "instruction_combine_pass",
    "instnamer": "instruction_namer_pass",
    "ipsccp": "ipsccp_pass",
    "jump-threading": "jump_threading_pass",
    "loop-rotate": "loop_rotate_pass",
    "loop-simplify": "loop_simplify_pass",
    "loop-unroll": "loop_unroll_pass",
    "memcpyopt": "mem_copy_opt_pass",
    "mergefunc": "merge_functions_pass",
    "newgvn": "new_gvn_pass",
    "reassociate": "reassociate_pass",
    "sccp": "sccp_pass",
    "simplifycfg": "simplify_cfg_pass",
    "sink": "sinking_pass",
    "sroa": "sroa_pass",
    "strip-dead-prototypes": "strip_dead_prototype_pass",
    "tailcallelim": "tail_call_elimination_pass",
    "verify": "verifier",
}


@contextmanager
def _errors() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        message = re.sub(r"^LLVM \w+ parsing error\n(<string>:)?", "", str(error)).strip()
        raise LLVMError(re.sub(r"^(\d+):\d+: error:", r"line \1:", message)[:2000]) from None


@lru_cache(64)
def _target_machine(machine: Machine, level: int = 2) -> Any:
    target = llvm.Target.from_triple(machine.triple)
    return target.create_target_machine(
        machine.cpu, machine.features, opt=level, reloc="pic", codemodel="default"
    )


class ExternalTools(NamedTuple):
    """Who does what llvmlite cannot."""

    load_in_opt: Callable[[bytes], Engine]  # For the passes that it has no method for.
    generate: Callable[[bytes, Machine, int, bool, str], bytes]  # It has no assembly parser.
    always_generates: bool


class LlvmliteEngine:
    def __init__(self, tools: ExternalTools, data: bytes | str) -> None:
        self._tools = tools
        self.replace(data)

    def replace(self, data: bytes | str) -> None:
        # A used context would rename structs, and so change the bytes that we write.
        self._context = llvm.create_context()
        self._module = self._parse(data)

    def _parse(self, data: bytes | str) -> Any:
        with _errors():
            if isinstance(data, str):
                module = llvm.parse_assembly(data, self._context)
            else:
                with about("damaged bitcode"), _errors():
                    module = llvm.parse_bitcode(data, self._context)
        # Otherwise the cycle collector may free the context first, and the module with it.
        weakref.finalize(module, id, self._context)
        return module

    def text(self) -> str:
        return str(self._module)

    def bitcode(self) -> bytes:
        return bytes(self._module.as_bitcode())

    def verify(self) -> None:
        with about("invalid IR"), _errors():
            self._module.verify()

    def data_layout(self, triple: str) -> str:
        return str(_target_machine(Machine(triple)).target_data)

    def undefined(self) -> list[str]:
        values = chain(self._module.functions, self._module.global_variables)
        return [value.name for value in values if value.is_declaration]

    def link(self, parts: Sequence[LinkInput]) -> None:
        with _errors():
            Linker(self._parse, llvm.ModuleRef.link_in).link(self._module, parts)

    def merge(self, parts: Sequence[LinkInput]) -> None:
        with _errors():
            self._module = Linker(self._parse, llvm.ModuleRef.link_in).merged(self._module, parts)

    def run(self, passes: str, machine: Machine) -> None:
        names = [name.strip() for name in passes.split(",")]
        if not _PASSES.keys() >= set(names):
            with about(f"passes {passes}"):
                external = self._tools.load_in_opt(self.bitcode())
                external.run(passes, machine)
                self.replace(external.bitcode())
            return
        manager = llvm.create_new_module_pass_manager()
        for name in names:
            getattr(manager, f"add_{_PASSES[name]}")()
        options = llvm.create_pipeline_tuning_options()
        manager.run(self._module, llvm.create_pass_builder(_target_machine(machine), options))

    def optimise(self, tuning: Tuning, machine: Machine) -> None:
        options = llvm.create_pipeline_tuning_options(tuning.opt)
        options.loop_vectorization = tuning.is_on(tuning.loop_vectorize)
        options.slp_vectorization = tuning.is_on(tuning.slp_vectorize)
        options.loop_interleaving = tuning.is_on(tuning.interleave)
        options.loop_unrolling = tuning.is_on(tuning.unroll)
        if tuning.inline_threshold is not None:
            options.inlining_threshold = tuning.inline_threshold
        builder = llvm.create_pass_builder(_target_machine(machine, tuning.opt), options)
        builder.getModulePassManager().run(self._module, builder)

    def emit(
        self, machine: Machine, level: int, assembly: bool, atomics: str = "iterative"
    ) -> bytes:
        if self._tools.always_generates or (not assembly and _ASSEMBLY.search(self.text())):
            return self._tools.generate(self.bitcode(), machine, level, assembly, atomics)
        llvm.set_option("devlibs", atomics_option(atomics))  # It is process-wide.
        target = _target_machine(machine, level)
        with _errors():
            if not assembly:
                return bytes(target.emit_object(self._module))
            target.set_asm_verbosity(True)
            return str(target.emit_assembly(self._module)).encode()

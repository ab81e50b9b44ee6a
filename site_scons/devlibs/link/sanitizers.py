"""AddressSanitizer: instrumenting the code that asks for it, and keeping its runtime apart."""

from collections.abc import Sequence

from devlibs.errors import LinkError
from devlibs.link.kernels import InputModule
from devlibs.link.libraries import LinkLibrary
from devlibs.llvm.function_writer import Prototype
from devlibs.llvm.ir import signatures
from devlibs.llvm.ir.module import Module
from devlibs.store.link_order import ChosenLibrary
from devlibs.targets import Variant

RUNTIME = "asanrtl"
PASS = "asan"
_ATTRIBUTE = "sanitize_address"
_DONE_FLAG = "nosanitize_address"  # The pass leaves it, so that no module is instrumented twice.
_OTHERS = ("sanitize_hwaddress", "sanitize_memory", "sanitize_thread", "sanitize_type")


def is_asked_by(inputs: Sequence[InputModule]) -> bool:
    return any(map(_asks, inputs))


def _asks(kernel: InputModule) -> bool:
    groups = " ".join(line for key, line in kernel.module.lines.items() if key[0] == "#")
    for other in (other for other in _OTHERS if f" {other} " in groups):
        raise LinkError(f"{kernel.name} asks for {other}, and GPUs have only {_ATTRIBUTE}")
    return f" {_ATTRIBUTE} " in groups


def needs_instrumenting(inputs: Sequence[InputModule]) -> bool:
    done = {bool(k.module.flag(_DONE_FLAG)): k.name for k in inputs if _asks(k)}
    if len(done) > 1:
        raise LinkError(
            f"{done[True]} is instrumented for {_ATTRIBUTE} already, and {done[False]} is not; "
            "give both as sources, or both as clang's bitcode"
        )
    return False in done


def libraries_for(
    chosen: Sequence[ChosenLibrary], variant: Variant, sanitises: bool
) -> list[ChosenLibrary]:
    """The runtime replaces the device's malloc, so it takes part only where it is asked for."""
    runtime = [each for each in chosen if each.library.name == RUNTIME]
    others = [each for each in chosen if each.library.name != RUNTIME]
    if not sanitises:
        return others
    if ("xnack", True) not in variant.pins:
        raise LinkError(f"-fsanitize=address needs xnack+, and this link is for {variant}")
    if not runtime:
        raise LinkError(
            f"-fsanitize=address needs {RUNTIME}, which no set has; add ROCm's set with --dist"
        )
    return runtime + others


def keep_runtime(module: Module, runtime: LinkLibrary) -> None:
    """The pass and the back end add calls of it, when nothing more can be linked."""
    for name in (name for name in runtime.names if name.startswith("__asan_")):
        if (signature := runtime.signature(name)) and not signatures.is_variable(signature):
            if name not in module.symbols:
                module.insert(Prototype.parse(signature).declaration(name))
            module.keep(name)

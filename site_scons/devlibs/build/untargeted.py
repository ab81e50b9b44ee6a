"""Compiling for one variant and then removing its name, so that equal results show as equal."""

from collections.abc import Sequence

from devlibs.llvm.clang import CompileResult, FrontEnd
from devlibs.llvm.ir import targeting
from devlibs.llvm.ir.module import Module
from devlibs.llvm.ir.shipping import plain_type_names
from devlibs.llvm.toolchain import Toolchain
from devlibs.targets import Variant
from devlibs.targets.features import features_of


def compile_untargeted(
    front_end: FrontEnd, paths: Sequence[str], variant: Variant, toolchain: Toolchain
) -> list[tuple[str | None, CompileResult]]:
    """Return each file's IR text. Runs in a worker."""
    own = [f"+{name}" for name in (*features_of(variant.processor), variant.cpu)]
    implied = {*own, *variant.features}

    def untargeted(bitcode: bytes) -> str:
        module = Module.parse(plain_type_names(toolchain.load(bitcode).text()))
        functions = [symbol for symbol in module.symbols.values() if symbol.is_function]
        targeted = [f for f in functions if module.attributes(f).get("target-cpu") == variant.cpu]
        module.edit_attributes(lambda found: targeting.forget_target(found, implied), targeted)
        return toolchain.load(str(module)).text()

    return [(untargeted(c.bitcode) if c.bitcode else None, c) for c in front_end.compile(paths)]

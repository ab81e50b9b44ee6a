"""The habits of the front ends that write a link's inputs."""

import re

from devlibs.llvm.ir import targeting
from devlibs.llvm.ir.module import Module
from devlibs.llvm.ir.syntax import Attributes
from devlibs.targets.llvm_versions import LLVM_VERSIONS, OLDEST_LLVM

_CLANG = re.compile(r'^!\d+ = !\{!"[^"]*(?:clang|LLVM) version (\d+)\.', re.M)


def major_of_text(text: str) -> int:
    """The oldest LLVM that can have printed it. Unlike bitcode, text need not say."""
    named = [int(major) for major in _CLANG.findall(text)]
    implied = [v.major for v in LLVM_VERSIONS.values() if re.search(v.new_syntax, text, re.M)]
    return max([OLDEST_LLVM, *named, *implied])


def _drop_idle_wave_features(module: Module) -> bool:
    """Zig lists every feature, and turns both wave sizes off to mean the processor's default."""
    both = ("-wavefrontsize32", "-wavefrontsize64")

    def is_idle(attributes: Attributes) -> bool:
        return all(feature in targeting.own_features(attributes) for feature in both)

    if not any(both[0] in line for line in module.lines.values()):
        return False
    functions = [
        s for s in module.symbols.values() if s.is_function and is_idle(module.attributes(s))
    ]
    module.edit_attributes(
        lambda found: targeting.set_features(found, targeting.own_features(found, both)), functions
    )
    return bool(functions)


def repair(module: Module) -> bool:
    """Undo what would stop a link for no reason. Return whether the module must be printed anew."""
    # The host's wchar_t is 2 bytes on Windows, and no library's interface has one.
    is_narrow = module.flag("wchar_size") not in (None, "i32 4")
    if is_narrow:
        module.set_flag("wchar_size", None)
    # Printing gives the lists of used symbols the one type that LLVM's linker can join.
    return _drop_idle_wave_features(module) or is_narrow or bool(module.used)

"""The form in which library code is shipped."""

import re
from collections import Counter

from devlibs.llvm.ir import targeting
from devlibs.llvm.ir.module import Module
from devlibs.llvm.ir.syntax import NAME, Attributes, is_unnamed, replace_names, unquote
from devlibs.llvm.stamp import GUARD_FLAG, PLACEHOLDER
from devlibs.targets import AMDGCN
from devlibs.targets.controls import ABI_VERSION, OPTION_CONTROLS

# What the optimiser inferred without knowing the processor or the code object version.
_INFERRED = re.compile(r"amdgpu-(no-.*|agpr-alloc)")
_WAVES_PER_EU_OF_NO_PROCESSOR = "4,10"
_TARGET_KEYS = {"target-cpu", "target-features"}
# Linking piles these up, one copy for each file.
_NOISE = ("llvm.errno.tbaa", "llvm.ident", "opencl.ocl.version", "opencl.spir.version")


def remove_leftovers(module: Module) -> None:
    """Remove what the compiler adds for a program, and a library has no use for."""
    for name in _NOISE:
        module.named_metadata.pop(name, None)
    for symbol in module.definitions():
        if symbol.linkage == "available_externally":
            module.replace(symbol.declaration())
        elif symbol.name.startswith("__hip_cuid_"):
            del module.symbols[symbol.name]


def make_shippable(module: Module, code_object_version: int | None) -> None:
    """Stamp the placeholder on every function, and let linkers take just what they need."""
    for symbol in module.definitions():
        if symbol.linkage in ("external", "weak_odr", "linkonce_odr"):
            module.add(
                symbol.with_linkage(
                    "linkonce_odr", "protected" if symbol.is_for_the_host else "hidden"
                )
            )
    module.edit_attributes(_stamp)
    declared = (s for s in module.symbols.values() if s.is_function and not s.is_defined)
    targeted = [symbol for symbol in declared if _TARGET_KEYS & module.attributes(symbol).keys()]
    module.edit_attributes(targeting.forget_target, targeted)
    guard(module, code_object_version)


def guard(module: Module, code_object_version: int | None = None) -> None:
    """Set the flags that make every LLVM linker refuse a wrong pairing."""
    module.set_flag(GUARD_FLAG, f'!"{PLACEHOLDER.guard}"')
    if code_object_version and module.triple == AMDGCN:
        targeting.set_code_object_version(module, code_object_version)


def _stamp(attributes: Attributes) -> None:
    for key in [key for key in attributes if _INFERRED.fullmatch(key)]:
        del attributes[key]
    if attributes.get("amdgpu-waves-per-eu") == _WAVES_PER_EU_OF_NO_PROCESSOR:
        del attributes["amdgpu-waves-per-eu"]
    targeting.stamp(attributes, PLACEHOLDER.cpu, [PLACEHOLDER.features])


def reopen_options(module: Module) -> None:
    """Take back what the compiler of a prebuilt module chose for the link-time options."""
    reads_arguments = "llvm.amdgcn.implicitarg.ptr" in module.symbols
    if ABI_VERSION in module.symbols or not reads_arguments:
        module.set_flag(targeting.CODE_OBJECT_FLAG, None)
    for name in filter(module.symbols.__contains__, OPTION_CONTROLS.values()):
        module.add(module.declaration(name))


def plain_type_names(text: str) -> str:
    """Number each struct's namesakes from 1, as clang's numbers depend on earlier files."""
    types = [unquote(name) for name in re.findall(rf"^%({NAME}) = type ", text, re.M)]
    stems = {name: re.sub(r"(?<=.)(\.\d+)+$", "", name) for name in types if not is_unnamed(name)}
    if all(name == stem for name, stem in stems.items()):
        return text
    counts: Counter[str] = Counter()
    renamed = {}
    for name, stem in stems.items():
        renamed[name] = f"{stem}.{counts[stem]}" if counts[stem] else stem
        counts[stem] += 1
    # Values and labels are spelled like types. One that is in the way takes a name that fell free.
    taken = set(renamed.values())
    freed = [name for name in renamed if name not in taken]
    renamed |= dict(
        zip([name for name in renamed.values() if name not in stems], freed, strict=True)
    )
    return replace_names(text, "%", lambda name: renamed.get(name, name))
